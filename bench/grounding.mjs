// What finding a request's code adds to the start, in 10,000 files. Usage: npm run build && node bench/grounding.mjs
import assert from "node:assert/strict";
import { largeProject, launch, median } from "./support/agents.mjs";
import { scriptedServer } from "./support/server.mjs";

const place = largeProject();

const CASES = [
  ["no grounding", "Go.", ["--no-grounding"], "Go."],
  ["a name", "total_97_42_7([1]) is off by one.", [], "def total_97_42_7"],
  ["a stack trace", 'File "/srv/pkg97/part42.py", line 73, in run', [], "def total_97_42_7"],
  ["no name", "The totals of some rows are wrong.", [], "Some definitions"],
];
for (const [name, prompt, flags, expected] of CASES) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const server = await scriptedServer(() => undefined);
    const run = launch("Cinch", place, server.url, { prompt, flags });
    await run.exited;
    server.close();
    assert.ok(server.requests[0].body.includes(expected), `${name}: the request lacks "${expected}"`);
    times.push(server.requests[0].at - run.startedAt);
  }
  console.log(`${name}: ${median(times).toFixed(0)} ms from start to first request`);
}
