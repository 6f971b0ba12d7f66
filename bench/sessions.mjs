// 1,000 sessions at once in one process. It exits by itself only if they left nothing open.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { codingTools, createAgent } from "cinch-agent";
import { call, memoryWorkspace, scriptedModel } from "cinch-agent/testing";

const SESSIONS = 1000;
const STEPS = 10;

const model = scriptedModel(async ({ messages }) => {
  await pause(5);
  const step = (messages.length - 1) / 2;
  return step < STEPS ? call("read", { path: "notes.txt", offset: step + 1 }) : "Finished.";
});
const workspace = memoryWorkspace({ "notes.txt": "A line of notes.\n".repeat(40) });
const agent = createAgent({ model, workspace, tools: codingTools(), budget: { maxWallMs: 600_000 } });

// The standard streams count as open resources once they are first used.
for (const stream of [process.stdout, process.stderr]) stream.write("");
await pause(10);
const openBefore = process.getActiveResourcesInfo().length;
const startedAt = performance.now();
const sessions = await Promise.all(Array.from({ length: SESSIONS }, () => agent.open()));
const outcomes = await Promise.all(sessions.map((session) => session.send("Go through the notes.")));
await Promise.all(sessions.map((session) => session.close()));
assert.ok(outcomes.every(({ status, turns }) => status === "done" && turns === STEPS + 1));

const open = process.getActiveResourcesInfo().length - openBefore;
const [seconds, memory] = [(performance.now() - startedAt) / 1000, process.resourceUsage().maxRSS / 1024];
console.log(
  `${SESSIONS} sessions of ${STEPS} steps at once: ${seconds.toFixed(1)} s, ${memory.toFixed(0)} MiB, ${open} left open`,
);
