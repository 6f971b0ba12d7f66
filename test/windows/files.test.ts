import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { windowsShell } from "../../src/workspace/shell.js";
import { use } from "../support/ollama-server.js";
import { project } from "../support/project.js";
import { site } from "../workspace/site.js";

const withoutGit = (path: string) => !/(git|bash)\.exe$/.test(path) && existsSync(path);
const bytes = (text: string) => Buffer.from(text);
const spellings = (path: string) => [
  path,
  path.toUpperCase(),
  path.toLowerCase(),
  path.replaceAll("\\", "/"),
  `\\\\?\\${path}`,
  `\\\\.\\${path}`,
  `/${path[0].toLowerCase()}${path.slice(2).replaceAll("\\", "/")}`,
];

describe("paths", () => {
  test("a file of the project can be written under each of its spellings", async () => {
    const { open, at, text, root } = site({ "lib/Tax.py": "" });
    const workspace = open();
    for (const path of [...spellings(at("lib/Tax.py")), "lib\\tax.py"]) {
      await workspace.write(path, bytes(path));
      expect(text("lib/Tax.py"), path).toBe(path);
    }
    expect(readdirSync(`${root}/lib`)).toEqual(["Tax.py"]);
  });

  test("a hidden file is hidden under each", async () => {
    const { open, at } = site({ "../home/.ssh/id": "key", "Secrets/a.txt": "key", "b.pem": "key" });
    const workspace = open({ hiddenPaths: ["secrets", "*.PEM"] });
    const hidden = ["../home/.ssh/id", "Secrets/a.txt", "b.pem"].map(at);
    const others = hidden.flatMap((path) => [
      `${path}::$DATA`,
      `${path}.`,
      `${path} `,
      `\\\\localhost\\${path.replace(":", "$")}`,
    ]);
    for (const path of [...hidden.flatMap(spellings), ...others, "~\\.SSH\\id"])
      await expect(workspace.read(path), path).rejects.toMatchObject({ code: "denied" });
    expect((await workspace.search({ pattern: "key", limit: 9 })).items).toEqual([]);
  });

  test("git's own files and other drives are not the project's", () => {
    const workspace = site({ ".git/config": "" }).open();
    const decisions = [
      ".GIT\\config",
      ".git\\hooks\\pre-commit",
      "GIT~1\\config",
      "Q:\\notes.txt",
      "..\\outside\\a",
    ].map((path) => workspace.access("write", path).decision);
    expect(decisions).toEqual(["deny", "deny", "deny", "ask", "ask"]);
  });

  test.each(["nul", "lib\\CON.txt", "aux.c", "com1", "a?b", "notes."])(
    "%s is refused as a name, with the reason",
    async (path) => {
      const { open, root } = site();
      await expect(open().write(path, bytes("x"))).rejects.toThrow(/Windows/);
      expect(readdirSync(root)).toEqual([]);
    },
  );

  test("ripgrep finds lines that end in CRLF, and names files with slashes", async () => {
    const workspace = site({ "src/deep/a.txt": "one\r\ntwo\r\n" }).open();
    expect((await workspace.search({ pattern: "^two$", include: "src/**/*.txt", limit: 9 })).items).toEqual([
      { path: "src/deep/a.txt", line: 2, text: "two" },
    ]);
    expect((await workspace.find({ pattern: "*.txt", limit: 9 })).items).toEqual(["src/deep/a.txt"]);
  });
});

/** As most Windows programs do: others may read and write the file, or with `Read` only read it, but not rename it. */
async function holdOpen(file: string, share: "ReadWrite" | "Read") {
  const [powershell, ...args] = windowsShell(process.env, withoutGit).argv(
    `$f = [IO.File]::Open($env:HELD, 'Open', 'Read', '${share}'); 'open'; Start-Sleep 60`,
  );
  const child = spawn(powershell, args, { env: { ...process.env, HELD: file }, windowsHide: true });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  await once(child.stdout, "data");
}

describe("a file that another program has open", () => {
  test("is edited and put back, whatever the case of its name in the call", async () => {
    const { play, cinch, text, dir } = project({ "Notes.txt": "one\r\ntwo\r\n" });
    await holdOpen(`${dir}\\Notes.txt`, "ReadWrite");
    const edit = (path: string, from: string) =>
      use("edit", { path, old_string: from, new_string: from.toUpperCase() });
    await play([use("read", { path: "notes.txt" }), edit("NOTES.TXT", "one"), edit("notes.txt", "two")]);
    expect(text("Notes.txt")).toBe("ONE\r\nTWO\r\n");
    const { code } = await cinch(["undo"]);
    expect({ code, text: text("Notes.txt"), names: readdirSync(dir) }).toEqual({
      code: 0,
      text: "one\r\ntwo\r\n",
      names: ["Notes.txt"],
    });
  });

  test("and locked, is left whole, with the reason", async () => {
    const { open, at, text, root } = site({ "a.txt": "old" });
    await holdOpen(at("a.txt"), "Read");
    await expect(open().write("a.txt", bytes("new"))).rejects.toThrow(/held by another program/);
    expect({ text: text("a.txt"), names: readdirSync(root) }).toEqual({ text: "old", names: ["a.txt"] });
  });
});
