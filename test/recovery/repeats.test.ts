import { expect, test } from "vitest";
import { SAME_AS_BEFORE } from "../../src/core/tool.js";
import { memoryWorkspace } from "../../src/testing/index.js";
import { smallModel, spoken } from "../support/small-model.js";

const NOTES = Array.from({ length: 60 }, (_, line) => `Note number ${line}.\n`).join("");

test("a small model's call that goes round in circles is cut off, and does not run", async () => {
  const command = `grep a notes.txt${" | grep -v alpha | grep -v beta".repeat(200)}`;
  const { session, events } = await smallModel([spoken("bash", { command })], [], {});
  await session.send("Look.");
  expect(events.find(({ type }) => type === "reply")).toMatchObject({
    slip: { kind: "cut_off" },
    message: { calls: [] },
  });
  expect(events.find(({ type }) => type === "outcome")?.usage.outputTokens).toBeLessThan(400);
});

test("a small model is not shown a result again that had to be cut", async () => {
  const workspace = memoryWorkspace({}, { commands: { "cat notes": NOTES.repeat(40) } });
  const { session, last } = await smallModel(Array(2).fill(spoken("bash", { command: "cat notes" })), [], {
    workspace,
  });
  await session.send("Look.");
  expect(last(1)).toMatch(/Search or read \S+ for more/);
  expect(last(2)).toContain(SAME_AS_BEFORE);
});

test("a small model is not shown a long result twice in a row, and its stall still ends on time", async () => {
  const calls = Array(9).fill(spoken("read", { path: "notes.txt" }));
  const { session, events } = await smallModel(calls, [], { workspace: memoryWorkspace({ "notes.txt": NOTES }) });
  expect(await session.send("Look.")).toMatchObject({ status: "incomplete", limit: "stall" });
  const [first, ...later] = events.flatMap((event) => (event.type === "result" ? event.content : []));
  expect(first).toContain("Note number 59.");
  expect(later).toEqual(Array(5).fill(SAME_AS_BEFORE));
});
