import { expect, test } from "vitest";
import { checkpoint } from "../../src/dispatch/checkpoint.js";
import { memoryWorkspace } from "../../src/testing/index.js";
import { tree } from "./support.js";

test("a request that left a job running says so, and an older one is not undone in its place", async () => {
  const project = tree({ a: "old" });
  await project.write(0, "a", "new");
  const workspace = memoryWorkspace({}, { commands: () => "" });
  const layer = checkpoint(project.open(), () => ({ sessionId: "s", index: 1, text: "Generate" }));
  const dispatch = layer(async () => ({ content: (await workspace.exec("generate", { background: true })).output }));
  await dispatch({ readOnly: false, effects: [{ kind: "exec", command: "generate" }] }, { workspace });
  project.put("generated", "late");

  expect((await project.undo()).summary).toMatch(/^No file was taken back for the request "Generate".*\n.*background/);
  expect([project.text("a"), project.text("generated")]).toEqual(["new", "late"]);
  await project.undo();
  expect(project.text("a")).toBe("old");
});
