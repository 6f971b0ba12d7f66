// Runs the tests on Windows' own Node: directly on Windows, and elsewhere under Wine. Arguments go to vitest.
// Under Wine it needs micromamba, and on Debian: apt-get install wine wine64 binutils-mingw-w64-x86-64
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const PROJECTS = ["unit", "windows", "smoke"].flatMap((name) => ["--project", name]);
const VITEST = ["node_modules/vitest/vitest.mjs", "run", ...PROJECTS, ...process.argv.slice(2)];
const folder = process.env.CINCH_WINE_DIR ?? join(homedir(), ".cache", "cinch-wine");
const [prefix, programs] = [join(folder, "prefix"), join(folder, "programs")];
const checkout = join(prefix, "drive_c", "cinch");
const npmCache = join(folder, "npm-cache");
const onWine = (path) => `Z:${path.replaceAll("/", "\\")}`;

function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error)
    console.error(`${program} is needed, and did not start. The top of scripts/test-windows.mjs says what to install.`);
  if (status !== 0) process.exit(status ?? 1);
}

const env = {
  ...process.env,
  WINEPREFIX: prefix,
  WINEDEBUG: "-all",
  WINEPATH: [programs, join(programs, "powershell")].map(onWine).join(";"),
  CINCH_TEST_WINE: "1",
  CINCH_TEST_BASH: onWine(join(programs, "Library/usr/bin/bash.exe")),
  // Each of these names a Unix path, or tells npm that it is inside a script.
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^npm_(?!config_registry)|^(?:HOME|TMPDIR|INIT_CWD|NODE)$/.test(name))
      .map((name) => [name, undefined]),
  ),
  // Under Wine, Node may reach nothing but loopback.
  npm_config_cache: onWine(npmCache),
  npm_config_offline: "true",
};

function setUpWine() {
  mkdirSync(folder, { recursive: true });
  if (!existsSync(programs))
    run("micromamba", [
      "create",
      "-y",
      "-q",
      "-p",
      programs,
      "--platform",
      "win-64",
      "-c",
      "conda-forge",
      "nodejs=20",
      "powershell",
      "m2-bash",
    ]);
  if (!existsSync(prefix)) run("wine", ["winecfg", "-v", "win10"], { env, stdio: "ignore" });
  // Wine 8 lacks this library, without which no recent Rust or Go program starts. Its one function has an older name.
  const random = join(prefix, "drive_c/windows/system32/bcryptprimitives.dll");
  if (existsSync(random)) return;
  writeFileSync(join(folder, "random.def"), "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n");
  run("x86_64-w64-mingw32-ld", ["--shared", "-e", "0", "-o", random, join(folder, "random.def")]);
}

function copyCheckout() {
  const lock = (root) =>
    existsSync(join(root, "node_modules")) && readFileSync(join(root, "package-lock.json"), "utf8");
  const isInstalled = lock(checkout) === readFileSync("package-lock.json", "utf8");
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    encoding: "utf8",
  });
  for (const name of ["src", "test"]) rmSync(join(checkout, name), { recursive: true, force: true });
  for (const file of listed.split("\0").filter(existsSync))
    cpSync(file, join(checkout, file), { preserveTimestamps: true });
  if (isInstalled && existsSync(npmCache)) return;
  const flags = ["--os=win32", "--cpu=x64", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  run("npm", ["ci", ...flags], { cwd: checkout });
  // Fills the cache with all that installing the package will ask for.
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const needed = Object.entries({ ...dependencies, ...optionalDependencies }).map((entry) => entry.join("@"));
  run("npm", ["install", ...flags, "--global", "--prefix", join(npmCache, "filled"), "--cache", npmCache, ...needed]);
}

/** Windows' Node cannot write to a Unix pipe, so its output goes to a file, which is shown as it grows. */
async function underWine() {
  const log = join(folder, "output.txt");
  writeFileSync(log, "");
  const output = openSync(log, "a");
  const npm = [join(programs, "node.exe"), onWine(join(programs, "node_modules/npm/bin/npm-cli.js"))];
  const child = spawn("wine", [...npm, "run", "test:windows", "--", ...process.argv.slice(2)], {
    cwd: checkout,
    env,
    stdio: ["ignore", output, output],
  });
  const tail = spawn("tail", ["-n", "+1", "-f", `--pid=${child.pid}`, log], { stdio: "inherit" });
  const [[code]] = await Promise.all([once(child, "exit"), once(tail, "exit")]);
  return code;
}

if (process.platform === "win32") {
  run(process.execPath, ["scripts/ready.mjs", "--types"]);
  run(process.execPath, VITEST);
} else {
  setUpWine();
  copyCheckout();
  process.exitCode = await underWine();
}
