import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { localWorkspace } from "../../src/workspace/local.js";
import { numbered, toolBench } from "./tool-bench.js";

const base = mkdtempSync(join(tmpdir(), "cinch-search-"));
for (const [path, content] of Object.entries({
  "elsewhere/guide.md": "narwhal\n",
  "project/.gitignore": "node_modules\n",
  "project/app/(shop)/[id]/page.tsx": "// before\nconst Walrus = 1;\n// after\n",
  "project/node_modules/pad/index.js": "pad\n",
  "project/re\u0301sume\u0301.txt": "cafe\u0301\n",
  "project/bundle.js": `${"var a=1;".repeat(4000)}token_4471;${"var b=2;".repeat(100)}\n`,
  "project/a_tests/test_a.py": numbered(150, () => "widget()"),
  "project/src/widget.py": numbered(9, () => "widget()"),
})) {
  mkdirSync(dirname(join(base, path)), { recursive: true });
  writeFileSync(join(base, path), content);
}
// Wine makes no links.
if (!process.env.CINCH_TEST_WINE) symlinkSync(join(base, "elsewhere"), join(base, "project/handbook"), "junction");
const { call, workspace } = toolBench({}, { workspace: localWorkspace({ cwd: join(base, "project") }) });
afterAll(async () => {
  await workspace.close();
  rmSync(base, { recursive: true });
});

test.each([
  ["brackets in a folder's name", "glob", { pattern: "app/(shop)/[id]/*.tsx" }, /page\.tsx/],
  ["brackets below a wildcard", "glob", { pattern: "**/[id]/*.tsx" }, /page\.tsx/],
  ["brackets in an include", "grep", { pattern: "walrus", include: "app/(shop)/[id]/*" }, /page\.tsx:2/],
  ["an ignored folder that is named", "glob", { pattern: "node_modules/pad/*.js" }, /pad\/index\.js/],
  ["a name with decomposed accents", "glob", { pattern: "r\u00e9sum\u00e9*" }, /\.txt/],
  ["text with decomposed accents", "grep", { pattern: "caf\u00e9" }, /\.txt:1/],
  ["\\| for a choice", "grep", { pattern: "walrus\\|seal" }, /a choice.\n.*page\.tsx:2/],
  ["a list of globs", "grep", { pattern: "walrus", include: "*.ts,*.tsx" }, /page\.tsx:2/],
  ["a match late in a long line", "grep", { pattern: "token_\\d+" }, /^bundle\.js:1: ….*token_4471/],
  ["a linked folder, by naming it", "grep", { pattern: "narwhal" }, /^No matches.\n\[Linked.*handbook/],
  ["a linked folder as the path", "grep", { pattern: "narwhal", path: "handbook" }, /guide\.md:1/],
  ["a runaway glob", "glob", { pattern: "{a,".repeat(5000) }, /at most 2000/],
  ["a capital as meant", "grep", { pattern: "WALRUS" }, /^No matches/],
  ["lines around a match", "grep", { pattern: "walrus", context: 1 }, /^1: \/\/ before\n.*Walrus.*\n3: \/\/ after/],
  ["too many matches", "grep", { pattern: "widget" }, /^src\/widget\.py:1:.* shown of 159 matches in 2 files/s],
])("a search handles %s", async (_, tool, input, expected) => {
  expect((await call(tool, input)).content).toMatch(expected);
});
