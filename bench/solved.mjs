// Seconds per solved task, for Cinch and then pi, on the same tasks, model and Ollama server. pi must be on the PATH.
// Usage: npm run build && node bench/solved.mjs OLLAMA_URL MODEL WINDOW OUT SUITE [flags of cinch eval]
// WINDOW is the Modelfile's num_ctx, which pi cannot set. A run that was cut short goes on from OUT.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CINCH } from "./support/agents.mjs";

const [url, model, window, out, ...tasks] = process.argv.slice(2);
const pi = fileURLToPath(new URL("../evals/pi.mjs", import.meta.url));

function secondsPerSolved(name, ...flags) {
  const folder = join(out, name);
  spawnSync(process.execPath, [CINCH, "eval", ...tasks, "--out", folder, ...flags], { stdio: "inherit" });
  return JSON.parse(readFileSync(join(folder, "results.json"), "utf8")).summary.secondsPerSolved;
}

const own = secondsPerSolved("cinch", "--provider", "ollama", "--base-url", url, "-m", model, "--temperature", "0");
const peers = secondsPerSolved("pi", "--agent", `node "${pi}" ${url}/v1 ${model} ${window} 0`);
console.log(
  `On ${cpus().length} × ${cpus()[0].model}, a solved task takes Cinch ${(own / peers).toFixed(2)} × pi's time.`,
);
