// What a snapshot costs beside `git status`, in a large repository and a small one. Needs git.
// Usage: node bench/snapshot.mjs [FILES]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROUNDS = 15;
const base = mkdtempSync(join(tmpdir(), "cinch-bench-"));
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

async function measure(createCheckpoints, files) {
  const root = join(base, `project-${files}`);
  const git = (...args) =>
    execFileSync(
      "git",
      ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0", ...args],
      { cwd: root },
    );
  for (let index = 0; index < files; index++) {
    const folder = join(root, `package-${Math.floor(index / 1000)}`, `module-${Math.floor(index / 20)}`);
    if (index % 20 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.ts`), `export const value = ${index % 500};\n`.repeat(40));
  }
  writeFileSync(join(root, ".gitignore"), "*.log\ndist/\n");
  // Git reads again any file that is as new as its index, which would flatter the comparison.
  await pause(1500);
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");

  /** A command has one snapshot before it and one after. */
  async function command(checkpoints, index) {
    const start = performance.now();
    let middle;
    const { changed } = await checkpoints.track({ sessionId: "bench", index, text: "" }, "tree", async () => {
      writeFileSync(join(root, "package-0/module-0/file-0.ts"), `${index}\n`);
      middle = performance.now();
    });
    if (changed?.length !== 1) throw new Error(`Expected one changed file, and got ${changed}.`);
    return { before: middle - start, after: performance.now() - middle };
  }

  const open = () => createCheckpoints({ root, folder: join(base, "snapshots") });
  const checkpoints = open();
  const first = (await command(checkpoints, 0)).before;
  const rounds = [];
  for (let index = 1; index <= ROUNDS; index++) {
    const start = performance.now();
    git("status", "--porcelain");
    rounds.push({ git: performance.now() - start, ...(await command(checkpoints, index)) });
  }
  const reopened = [];
  for (let index = 1; index <= 5; index++) reopened.push((await command(open(), ROUNDS + index)).before);
  const [status, before, after] = ["git", "before", "after"].map((key) => median(rounds.map((round) => round[key])));
  const row = {
    "git status": status,
    "first snapshot": first,
    "before a command": before,
    "after a command": after,
    "first after a restart": median(reopened),
  };
  for (const [name, ms] of Object.entries(row))
    console.log(`${files} files, ${name}: ${ms.toFixed(1)} ms (${(ms / status).toFixed(2)} × git status)`);
}

try {
  const outfile = join(base, "checkpoints.mjs");
  const entry = fileURLToPath(new URL("../src/workspace/checkpoints.ts", import.meta.url));
  await build({ entryPoints: [entry], outfile, bundle: true, format: "esm", platform: "node" });
  const { createCheckpoints } = await import(pathToFileURL(outfile));
  for (const files of [Number(process.argv[2] ?? 50_000), 200]) await measure(createCheckpoints, files);
} finally {
  rmSync(base, { recursive: true, force: true });
}
