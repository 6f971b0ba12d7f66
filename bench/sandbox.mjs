// What the sandbox adds to a command, and the memory that a flood of output takes. Run `npm run build` first.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { localWorkspace } from "../dist/lib/index.js";

const ROUNDS = 200;
const top = mkdtempSync(join(tmpdir(), "cinch-bench-"));
const [cwd, broken] = [join(top, "project"), join(top, "broken")];
for (const folder of [cwd, broken]) mkdirSync(folder);
execFileSync("git", ["init", "-q"], { cwd });
writeFileSync(join(broken, "bwrap"), "#!/bin/sh\nexit 1\n");
chmodSync(join(broken, "bwrap"), 0o755);

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const open = localWorkspace({ cwd, sandbox: "danger-full-access" });
const best = localWorkspace({ cwd });
const fallback = localWorkspace({ cwd, env: { ...process.env, PATH: broken + delimiter + process.env.PATH } });
const firstMs = await timed(() => best.exec("echo hi"));
const contenders = {
  "bare spawn": () => once(spawn("bash", ["-c", "echo hi"], { cwd, stdio: "ignore" }), "exit"),
  "no sandbox": () => open.exec("echo hi"),
  [(await fallback.confinement()).backend]: () => fallback.exec("echo hi"),
  [(await best.confinement()).backend]: () => best.exec("echo hi"),
};

const samples = new Map(Object.keys(contenders).map((name) => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, run] of Object.entries(contenders)) {
    samples.get(name).push(await timed(run));
    // A sandbox is taken down after its command has returned, which must not count against the next contender.
    await pause(5);
  }
}
console.log(`echo, ${ROUNDS} interleaved rounds, in ms:`);
for (const [name, times] of samples) {
  times.sort((first, second) => first - second);
  console.log(`  ${name.padEnd(12)} median ${times[ROUNDS / 2].toFixed(1)}, fastest ${times[0].toFixed(1)}`);
}
console.log(`first command, probe included: ${firstMs.toFixed(0)} ms`);

const floodMs = await timed(() => best.exec("yes 0123456789 | head -c 2000000000", { onOutput() {} }));
console.log(
  `2 GB of output: ${(floodMs / 1000).toFixed(1)} s, peak ${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MiB`,
);

await Promise.all([open, best, fallback].map((workspace) => workspace.close()));
rmSync(top, { recursive: true });
