// How cost grows with long sessions, many sessions and huge inputs. Usage: npm run build && node bench/scale.mjs
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CINCH, launch, median, peakMiB, scratchProject } from "./support/agents.mjs";
import { echo, scriptedServer } from "./support/server.mjs";

const sessionsOf = ({ home }) => join(home, ".local", "share", "cinch", "sessions");
const isReply = (line) => line.startsWith('{"type":"reply"');
const ms = (value) => `${value.toFixed(1)} ms`;

async function play(place, next, flags = [], window = 32_768) {
  const server = await scriptedServer(next, window);
  const run = launch("Cinch", place, server.url, { flags });
  let memory = 0;
  const watch = setInterval(() => {
    memory = Math.max(memory, peakMiB(run.child.pid));
  }, 250);
  const code = await run.exited;
  clearInterval(watch);
  server.close();
  return { code, memory, steps: server.steps(), start: server.requests[0].at - run.startedAt };
}

const place = scratchProject();
const long = await play(place, (step) => (step < 2050 ? echo(step) : undefined), ["--sandbox", "danger-full-access"]);
assert.equal(long.code, 0);
const around = (step) => median(long.steps.slice(step - 10, step + 10));
console.log(`step 20: ${ms(around(20))}; step 2,000: ${ms(around(2000))}`);

const file = join(
  sessionsOf(place),
  readdirSync(sessionsOf(place)).find((name) => name.endsWith(".jsonl")),
);
const lines = readFileSync(file, "utf8").split("\n");
// Whole steps, repeated: each begins with a reply.
const [from, to] = [lines.findIndex(isReply), lines.findLastIndex(isReply)];
const repeated = [...lines.slice(0, from), ...Array(10).fill(lines.slice(from, to)).flat()];
for (const count of [10_000, 100_000]) {
  assert.ok(repeated.length > count);
  const times = [];
  for (let round = 0; round < 5; round++) {
    writeFileSync(file, `${repeated.slice(0, count).join("\n")}\n`);
    times.push((await play(place, () => undefined, ["--continue"])).start);
  }
  console.log(`resuming ${count} entries, from start to first request: ${ms(median(times))}`);
}

for (let n = 1; n < 5000; n++)
  writeFileSync(join(sessionsOf(place), `copy${n}.jsonl`), `${lines.slice(0, 40).join("\n")}\n`);
function listing({ cwd, home }, count) {
  const startedAt = performance.now();
  const { stdout } = spawnSync(process.execPath, [CINCH, "sessions"], { cwd, env: { HOME: home }, encoding: "utf8" });
  assert.equal(stdout.split("\n").length - 1, count);
  return performance.now() - startedAt;
}
const empty = scratchProject();
const listings = Array.from({ length: 9 }, () => listing(place, 5000) - listing(empty, 0));
console.log(`listing 5,000 sessions: ${ms(median(listings))} more than listing none`);

const large = scratchProject();
execFileSync("sh", ["-c", "yes 0123456789 | head -c 1000000000 > large.txt"], { cwd: large.cwd });
const only =
  (...calls) =>
  (step) =>
    calls[step];
const FLOODS = {
  "2 GB of command output": only({ name: "bash", arguments: { command: "yes 0123456789 | head -c 2000000000" } }),
  "a 1 GB file, read at both ends and searched": only(
    { name: "read", arguments: { path: "large.txt" } },
    { name: "read", arguments: { path: "large.txt", offset: 90_000_000 } },
    { name: "grep", arguments: { pattern: "x", path: "large.txt" } },
  ),
  async "an endless model stream"(_step, response) {
    const closed = once(response, "close");
    for (let n = 0; !response.destroyed; n++) {
      const line = `${JSON.stringify({ message: { role: "assistant", content: `word${n} ` }, done: false })}\n`;
      if (!response.write(line)) await Promise.race([once(response, "drain"), closed]);
    }
  },
};
for (const [name, next] of Object.entries(FLOODS)) {
  const { memory, code } = await play(large, next);
  console.log(`${name}: ${memory.toFixed(0)} MiB, exit code ${code}`);
}

execFileSync(process.execPath, [fileURLToPath(new URL("sessions.mjs", import.meta.url))], { stdio: "inherit" });
