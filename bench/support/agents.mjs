// How to install and start Cinch and its peers. Linux only.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const CINCH = fileURLToPath(new URL("../../dist/cinch.cjs", import.meta.url));
export const PEERS = process.env.CINCH_BENCH_PEERS ?? join(homedir(), ".cache", "cinch-bench");

const PACKAGES = { codex: "@openai/codex@0.177.3", pi: "@earendil-works/pi-coding-agent@1.10.0" };
const newerNode =
  Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : join(PEERS, "node", "bin", "node");
const program = (peer) => join(PEERS, peer, "node_modules", ".bin", peer);

/** Installs the peers, then runs this script again where there is only loopback, since they call home. */
export function isolate() {
  if (process.env.CINCH_BENCH_ISOLATED) return;
  const run = (command, ...args) => execFileSync(command, args, { stdio: "inherit" });
  for (const [peer, name] of Object.entries(PACKAGES)) {
    if (!existsSync(program(peer))) run("npm", "install", "--prefix", join(PEERS, peer), "--ignore-scripts", name);
  }
  if (!existsSync(newerNode))
    run("micromamba", "create", "-y", "-q", "-p", join(PEERS, "node"), "-c", "conda-forge", "nodejs=24");
  const command = [
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "_",
    process.execPath,
    ...process.execArgv,
    ...process.argv.slice(1),
  ];
  process.exit(
    spawnSync("unshare", command, { stdio: "inherit", env: { ...process.env, CINCH_BENCH_ISOLATED: "1" } }).status,
  );
}

function put(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

const cinch =
  (...flags) =>
  ({ url, model, prompt }) => [
    process.execPath,
    CINCH,
    "run",
    prompt,
    "--provider",
    "ollama",
    "--base-url",
    url,
    "-m",
    model,
    ...flags,
  ];

/** Each writes its configuration into `home`, and returns its command line. */
export const AGENTS = {
  Cinch: cinch(),
  "Cinch, no sandbox": cinch("--sandbox", "danger-full-access"),
  Codex({ url, model, prompt, home }) {
    const provider = `{ name = "local", base_url = "${url}/v1", wire_api = "responses", env_key = "OPENAI_API_KEY" }`;
    const quiet = "check_for_update_on_startup = false\nanalytics.enabled = false\nfeedback.enabled = false";
    put(
      join(home, ".codex", "config.toml"),
      `model = "${model}"\nmodel_provider = "local"\n${quiet}\nmodel_providers.local = ${provider}\n`,
    );
    return [process.execPath, program("codex"), "exec", "-s", "workspace-write", prompt];
  },
  pi({ url, model, prompt, home }) {
    const local = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "none", models: [{ id: model }] };
    put(join(home, ".pi", "agent", "models.json"), JSON.stringify({ providers: { local } }));
    return [newerNode, program("pi"), "--provider", "local", "--model", model, "-p", prompt];
  },
};

/** A small git repository beside an empty home folder. Both go when the process exits. */
export function scratchProject() {
  const base = mkdtempSync("/var/tmp/cinch-bench-");
  process.on("exit", () => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const [cwd, home] = [join(base, "project"), join(base, "home")];
  mkdirSync(home);
  for (let n = 0; n < 20; n++) put(join(cwd, "src", `part${n}.js`), `export const part = ${n};\n`);
  execFileSync("git", ["init", "-q"], { cwd });
  return { cwd, home };
}

/** The same with 10,000 Python files of 100 lines. */
export function largeProject() {
  const place = scratchProject();
  for (let folder = 0; folder < 100; folder++) {
    mkdirSync(join(place.cwd, `pkg${folder}`));
    for (let file = 0; file < 100; file++) {
      const define = (n) =>
        `def total_${folder}_${file}_${n}(rows):\n${"    rows = [row + 1 for row in rows]\n".repeat(8)}\n`;
      writeFileSync(
        join(place.cwd, `pkg${folder}`, `part${file}.py`),
        Array.from({ length: 10 }, (_, n) => define(n)).join(""),
      );
    }
  }
  return place;
}

export function launch(agent, { cwd, home }, url, { model = "scripted", prompt = "Do the task.", flags = [] } = {}) {
  const [command, ...args] = AGENTS[agent]({ url, model, prompt, home });
  const env = { PATH: process.env.PATH, HOME: home, OPENAI_API_KEY: "made-up", PI_OFFLINE: "1", PI_TELEMETRY: "0" };
  const startedAt = performance.now();
  const child = spawn(command, [...args, ...flags], { cwd, env, stdio: "ignore" });
  return { child, startedAt, exited: once(child, "exit").then(([code]) => code) };
}

/** The sum of the peak resident memory of a process and its living descendants. */
export function peakMiB(pid) {
  try {
    const own = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "),
    );
    return children.filter(Boolean).reduce((sum, child) => sum + peakMiB(child), own);
  } catch {
    // It ended while it was being read.
    return 0;
  }
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
