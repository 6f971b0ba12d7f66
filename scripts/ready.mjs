// Installs and builds whatever a checkout lacks, so that each npm script works in a fresh clone.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command, args, options) {
  // Standard output belongs to the command that follows.
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

if (!modified("node_modules/.package-lock.json") || process.argv.includes("--install")) {
  console.error("Installing dependencies…");
  run("npm ci --include=dev --no-audit --no-fund --ignore-scripts --loglevel=error", [], { shell: true });
}

const sources = ["src", "scripts"].flatMap((root) => readdirSync(root, { recursive: true }).map((f) => join(root, f)));
const newest = Math.max(...[...sources, "package.json"].map(modified));
const isStale = (output) => process.argv.includes("--force") || modified(output) < newest;

if (isStale("dist/cinch.cjs")) run(process.execPath, ["scripts/build.mjs"]);
if (process.argv.includes("--types") && isStale("dist/types/index.d.ts")) {
  run(process.execPath, ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--noCheck"]);
}
