import fs from "node:fs";
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { BACKENDS, isInstalled, sandboxSite } from "./sandbox-site.js";

const TSX = fs.realpathSync(fileURLToPath(new URL("../../node_modules/.bin/tsx", import.meta.url)));

const TOOLCHAINS = [
  ["npm", "npm test", { "package.json": '{"scripts":{"test":"node -p 6*7"}}' }, /42/],
  ["node", `node ${TSX} a.ts`, { "a.ts": "const n: number = 42; console.log(n);" }, /42/],
  ["make", "make", { Makefile: "all:\n\t@echo $$((6*7)) | tee /dev/stderr > out\n" }, /42/],
  [
    "pytest",
    "pytest -q",
    {
      "test_a.py":
        "import multiprocessing\ndef test_a(tmp_path):\n    with multiprocessing.Manager() as m: assert m.list([1])[0] == 1\n",
    },
    /1 passed/,
  ],
  ["uv", "uv run --offline --no-project python -c 'print(6*7)'", {}, /42/],
  [
    "cargo",
    "cargo test --offline --lib",
    { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": "#[test] fn a() {}" },
    /1 passed/,
  ],
  // A whole `go test` compiles the standard library first, which takes minutes on a small machine.
  [
    "go",
    "go build ./... && echo built",
    { "go.mod": "module a\n", "a.go": "package a\nfunc A() int { return 1 }\n" },
    /built/,
  ],
];

describe.each(BACKENDS)("under %s", (backend) => {
  for (const [program, command, files, expected] of TOOLCHAINS) {
    test.runIf(isInstalled(program))(`${command} works, and writes nothing to the home folder`, async () => {
      const project = sandboxSite(backend, { ...files, "../home/.cache/.keep": "", "../home/.cargo/.keep": "" });
      const home = () => fs.readdirSync(project.home, { recursive: true });
      const before = home();
      const env = { ...project.env, RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup` };
      const result = await project.open({ env }).exec(command);
      expect(result).toMatchObject({ exitCode: 0, output: expect.stringMatching(expected) });
      expect(home()).toEqual(before);
    });
  }
});
