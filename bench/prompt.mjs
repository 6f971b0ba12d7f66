// Time from starting the built command in a pseudo-terminal until a typed key shows, and processor time while idle.
// Usage: node bench/prompt.mjs (Linux)
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";

const RUNS = 15;
const IDLE_SECONDS = 10;
const home = mkdtempSync(join(tmpdir(), "cinch-bench-"));
const server = createServer((_request, response) => response.end("{}"));
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const url = `http://127.0.0.1:${server.address().port}`;
const cinch = [resolve("dist/cinch.cjs"), "--provider", "ollama", "--base-url", url, "--model", "any"];

async function start(args, awaited) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, args, { cwd: home, env: { HOME: home, CINCH_HOME: home, TERM: "xterm" } });
  child.write("!typed");
  let output = "";
  await new Promise((seen) => {
    child.onData((data) => {
      output += data;
      if (awaited.test(output)) seen();
    });
  });
  return { child, elapsed: performance.now() - startedAt };
}

// Leaving properly once writes the compiled-code cache, as any user's first session does.
const first = await start(cinch, /of context/);
first.child.write("\x15\x04");
await new Promise((exited) => first.child.onExit(exited));

const times = { "bare node": [], "prompt ready": [] };
for (let run = 0; run < RUNS; run++) {
  times["bare node"].push((await start(["-p", "'ready'"], /ready/)).elapsed);
  const { child, elapsed } = await start(cinch, /›.*!typed/);
  times["prompt ready"].push(elapsed);
  child.kill("SIGKILL");
}
for (const [name, list] of Object.entries(times)) {
  console.log(`${name}: ${Math.round(list.sort((a, b) => a - b)[Math.floor(RUNS / 2)])} ms (median of ${RUNS})`);
}

const { child } = await start(cinch, /of context/);
const busyMs = () => Number(readFileSync(`/proc/${child.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
// V8 collects its garbage a few times in the first half minute.
await pause(40_000);
const before = busyMs();
await pause(IDLE_SECONDS * 1000);
console.log(`idle: ${(busyMs() - before).toFixed(1)} ms of processor time in ${IDLE_SECONDS} s`);
child.kill("SIGKILL");
server.close();
rmSync(home, { recursive: true });
