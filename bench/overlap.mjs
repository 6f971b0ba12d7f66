// What is gained by working while the model does, in 10,000 files. Usage: npm run build && node bench/overlap.mjs
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { largeProject, launch, median } from "./support/agents.mjs";
import { scriptedServer } from "./support/server.mjs";

const place = largeProject();
const line = (message, done) => `${JSON.stringify({ message: { role: "assistant", ...message }, done })}\n`;

/** The time from the end of a reply with this call to the next request. */
async function wait(call, { before = 0, after = 0 }) {
  // A project's first snapshot is the slow one.
  rmSync(join(place.home, ".local"), { recursive: true, force: true });
  const server = await scriptedServer(async (step, response) => {
    if (step > 0) return;
    await sleep(before);
    response.write(line({ content: "", tool_calls: [{ function: call }] }, false));
    if (after) await sleep(after);
    response.end(line({ content: "" }, true));
  });
  const { exited } = launch("Cinch", place, server.url, { flags: ["--no-grounding"] });
  assert.deepEqual([await exited, server.requests.length], [0, 2]);
  server.close();
  return server.steps()[0];
}

const CASES = [
  ["a first command", { name: "bash", arguments: { command: "touch made" } }, { before: 10_000 }],
  ["a search", { name: "grep", arguments: { pattern: "total_97_42_7" } }, { after: 1000 }],
];
for (const [name, call, slow] of CASES) {
  const [alone, overlapped] = [[], []];
  for (let round = 0; round < 5; round++) {
    alone.push(await wait(call, {}));
    overlapped.push(await wait(call, slow));
  }
  console.log(`${name}: ${median(alone).toFixed(0)} ms, and ${median(overlapped).toFixed(0)} ms behind a slow model`);
}
