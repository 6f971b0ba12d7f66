import { expect, test, vi } from "vitest";
import { memoryWorkspace, scriptedModel } from "../../src/testing/index.js";
import { codingTools } from "../../src/tools/coding.js";
import { scripted } from "../support/agent.js";

test("while a model loads, the sandbox is proved and the request's code is read, once", async () => {
  const workspace = memoryWorkspace({ "tax.py": "def rate_of(loan):\n    return 1\n" });
  const [confinement, read] = [vi.spyOn(workspace, "confinement"), vi.spyOn(workspace, "read")];
  const reads = () => read.mock.calls.filter(([path]) => path === "tax.py").length;
  const model = scriptedModel(["It is 1."]);
  model.prepare = () => vi.waitFor(() => expect(confinement.mock.calls.length * reads()).toBe(1), 10_000);
  const { session } = await scripted([], { model, workspace, tools: codingTools() });
  expect(await session.send("What does rate_of give?")).toMatchObject({ status: "done" });
  expect(model.requests[0].messages[0].text).toContain("return 1");
  expect(reads()).toBe(1);
});
