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

// npm would exit 0 and leave the command as a link into a temporary clone that it then deletes.
const { npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
if (isGlobal === "true" && copies !== "true" && /_cacache.tmp.git-clone/.test(process.cwd())) {
  console.error("To install Cinch from a git URL, add --install-links: npm install -g --install-links git+URL");
  process.exit(1);
}

if (!modified("node_modules/.package-lock.json")) {
  console.error("Installing dependencies…");
  run("npm ci --global=false --include=dev --no-audit --no-fund --ignore-scripts --loglevel=error", [], {
    shell: true,
  });
}

const sources = ["src", "scripts"].flatMap((root) => readdirSync(root, { recursive: true }).map((f) => join(root, f)));
const newest = Math.max(...[...sources, "package.json"].map(modified));
const isStale = (output) => process.argv.includes("--force") || modified(output) < newest;

if (isStale("dist/cinch.cjs")) run(process.execPath, ["scripts/build.mjs"]);
if (process.argv.includes("--types") && isStale("dist/types/index.d.ts")) {
  run(process.execPath, ["node_modules/typescript/bin/tsc", "--emitDeclarationOnly", "--noCheck"]);
}
