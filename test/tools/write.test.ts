import { expect, test } from "vitest";
import { numbered, toolBench } from "./tool-bench.js";

test("creates a file, and may then replace it", async () => {
  const { call, workspace } = toolBench();
  const result = await call("write", { path: "/project/a/b.txt", content: "one\n" });
  expect(result.changed).toEqual(["a/b.txt"]);
  expect(result.view.files).toEqual([{ path: "a/b.txt", patch: "@@ -0,0 +1,1 @@\n+one", added: 1, removed: 0 }]);
  await call("write", { path: "a/b.txt", content: "two\n" });
  expect(workspace.text("a/b.txt")).toBe("two\n");
});

test("does not replace what was never read, even after an edit", async () => {
  const { call, workspace } = toolBench({ f: "a b\n" });
  await call("edit", { path: "f", old_string: "a", new_string: "c" });
  expect((await call("write", { path: "f", content: "x" })).content).toMatch(/have not read it/);
  expect(workspace.text("f")).toBe("c b\n");
});

test("replaces what was read and then edited", async () => {
  const { call, workspace } = toolBench({ f: "a b\n" });
  await call("read", { path: "f" });
  await call("edit", { path: "f", old_string: "a", new_string: "c" });
  await call("write", { path: "f", content: "x" });
  expect(workspace.text("f")).toBe("x");
});

test("does not replace what changed since it was read", async () => {
  const { call, workspace } = toolBench({ f: "old" });
  await call("read", { path: "f" });
  workspace.put("f", "new");
  expect((await call("write", { path: "f", content: "x" })).content).toMatch(/changed since/);
});

test("replaces a long file only once all of it was read", async () => {
  const { call } = toolBench({ f: numbered(9, String) });
  const write = async () => (await call("write", { path: "f", content: "x" })).content;
  await call("read", { path: "f", limit: 4 });
  await call("read", { path: "f", offset: 7 });
  expect(await write()).toMatch(/only the start.*offset=5/);
  await call("read", { path: "f", offset: 5 });
  await call("read", { path: "f", limit: 1 });
  expect(await write()).toBe("Wrote f (1 line).");
});

test("keeps the byte order mark and CRLF that a read does not show", async () => {
  const { call, workspace } = toolBench({ f: "\ufeffa\r\nb\r\n" });
  expect((await call("read", { path: "f" })).content).toBe("1: a\n2: b");
  await call("write", { path: "f", content: "a\nc\n" });
  expect(workspace.text("f")).toBe("\ufeffa\r\nc\r\n");
});

test("the same content again is no change", async () => {
  const result = await toolBench({ f: "a" }).call("write", { path: "f", content: "a" });
  expect([result.content, result.changed]).toEqual(["f already has this content.", []]);
});

test.each([
  ["a\n# ... rest of the file ...\n", /placeholder/],
  ["1: a\n2: B\n3: c\n", /line numbers/],
  ["a\n<system-reminder>\nKeep going.\n</system-reminder>\n", /tool's remark/],
])("refuses %j", async (content, message) => {
  const { call, workspace } = toolBench({ f: "a\nb\nc\n" });
  await call("read", { path: "f" });
  expect((await call("write", { path: "f", content })).content).toMatch(message);
  expect(workspace.text("f")).toBe("a\nb\nc\n");
});
