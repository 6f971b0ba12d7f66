import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { layOver } from "../../src/eval/scratch.js";
import { loadSuite } from "../../src/eval/suite.js";
import { project, scratchFolder } from "../support/project.js";

test("the core suite has 30 tasks in four languages, chosen by glob", () => {
  const tasks = loadSuite("evals/core");
  expect([tasks.length, [...new Set(tasks.map(({ language }) => language))]]).toEqual([
    30,
    ["go", "javascript", "python", "rust"],
  ]);
  expect(loadSuite("evals/core", ["rs-3-*", "*-3-field"]).map(({ id }) => id)).toEqual(["rs-3-field", "rs-3-module"]);
  expect(() => loadSuite("evals/core", ["zig-*"])).toThrow('No task matches "zig-*"');
});

test.each([
  [{ "a/prompt.md": "x" }, "task.toml: there is no such file"],
  [{ "a/prompt.md": "x", "a/task.toml": "" }, '"check" is missing'],
  [{ "a/prompt.md": " ", "a/task.toml": 'check = "true"' }, "prompt.md is empty"],
  [{ "a/prompt.md": "x", "a/task.toml": 'check = "true"\nchek = 1' }, '"chek" is not a known field'],
  [{ "a/prompt.md": "x", "a/task.toml": 'check = "true"\nremoves = ["../b"]' }, "a path inside the project"],
  [{ "notes.md": "x" }, "holds no tasks"],
])("names the mistake in %j", (files, message) => {
  expect(() => loadSuite(project(files).dir)).toThrow(message);
});

test("a polyglot exercise shows the agent neither its tests nor its example", () => {
  const at = "rust/exercises/practice/leap";
  const files = { solution: ["src/lib.rs", "Cargo.toml"], test: ["tests/leap.rs"], example: [".meta/example.rs"] };
  const p = project({
    "README.md": "",
    [`${at}/.docs/instructions.md`]: "Find leap years.",
    [`${at}/.docs/instructions.append.md`]: "Use u64.",
    [`${at}/.meta/config.json`]: JSON.stringify({ files }),
    ...Object.fromEntries(
      Object.values(files)
        .flat()
        .map((path) => [`${at}/${path}`, ""]),
    ),
  });
  const [task] = loadSuite(p.dir, ["rust/*"]);
  const targets = [task?.files, task?.check.files, task?.reference.files].map((sources) =>
    sources?.map(({ to }) => to).sort(),
  );
  expect(targets).toEqual([["Cargo.toml", "src/lib.rs"], ["tests/leap.rs"], ["src/lib.rs"]]);
  expect(task?.prompt).toMatch(/^Find leap years\.\n\nUse u64\.\n\n.*src\/lib\.rs/);
});

test("a build cache is not copied", () => {
  const copy = scratchFolder();
  layOver(copy, [{ from: project({ "src/lib.rs": "", "target/CACHEDIR.TAG": "" }).dir, to: "." }]);
  expect(readdirSync(copy)).toEqual(["src"]);
});

test("hidden files replace links that stand in their way, and never follow them", () => {
  const [result, elsewhere] = [scratchFolder(), scratchFolder()];
  symlinkSync(elsewhere, `${result}/tests`);
  symlinkSync(`${elsewhere}/target`, `${result}/check.js`);
  layOver(result, [{ from: project({ "tests/a.js": "a", "check.js": "b" }).dir, to: "." }]);
  expect([readdirSync(elsewhere), readFileSync(`${result}/tests/a.js`, "utf8")]).toEqual([[], "a"]);
});
