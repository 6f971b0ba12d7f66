// On SmolLM2-1.7B: the time to the first token from cold, and the share of the prompt that comes from cache.
// Usage: npm run test:live once, to install the servers; then node --import tsx bench/real-model.mjs
import { execFile } from "node:child_process";
import { createServer, request } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { startLlamaCpp, startOllama } from "../test/live/set-up.js";
import { CINCH, isolate, launch, scratchProject } from "./support/agents.mjs";

isolate();

const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 600) * 1000;
const STEPS = 10;

/** Passes requests on, and notes when a reply begins. Ollama sends nothing until it has read the prompt. */
async function watch(url) {
  let onReply;
  const replied = new Promise((resolve) => {
    onReply = resolve;
  });
  const server = createServer((incoming, outgoing) => {
    const forwarded = request(url + incoming.url, { method: incoming.method, headers: incoming.headers }, (reply) => {
      if (/chat|responses/.test(incoming.url)) onReply({ at: performance.now(), status: reply.statusCode });
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  await new Promise((listening) => server.unref().listen(0, "127.0.0.1", listening));
  return { url: `http://127.0.0.1:${server.address().port}`, replied };
}

let gguf;
for (const agent of ["Cinch", "pi", "Codex"]) {
  const ollama = await startOllama(["smol"]);
  gguf = await ollama.gguf("smol");
  const { url, replied } = await watch(ollama.url);
  const run = launch(agent, scratchProject(), url, { model: "smol", prompt: "What is in this project?" });
  const reply = await Promise.race([replied, pause(PATIENCE_MS, undefined, { ref: false })]);
  const seconds = reply && `${((reply.at - run.startedAt) / 1000).toFixed(1)} s (status ${reply.status})`;
  console.log(`first token from cold, ${agent}: ${seconds ?? `none within ${PATIENCE_MS / 1000} s`}`);
  run.child.kill();
  await ollama.stop();
}

// llama.cpp, because it says how many tokens came from its cache.
const llama = await startLlamaCpp(gguf, ["-c", "8192"]);
const { cwd, home } = scratchProject();
const usages = [];
for (let n = 0; usages.length < STEPS; n++) {
  const flags = [
    "--provider",
    "llamacpp",
    "--base-url",
    `${llama.url}/v1`,
    "--temperature",
    "0",
    "--max-turns",
    "4",
    "--json",
  ];
  const args = [
    CINCH,
    "run",
    `In src/part${n}.js, change the number to ${n + 50}.`,
    ...flags,
    ...(n > 0 ? ["--continue"] : []),
  ];
  const running = promisify(execFile)(process.execPath, args, { cwd, env: { PATH: process.env.PATH, HOME: home } });
  running.child.stdin.end();
  const { stdout } = await running.catch((error) => (error.code === 3 ? error : Promise.reject(error)));
  const events = stdout.trim().split("\n").map(JSON.parse);
  usages.push(...events.filter(({ type }) => type === "reply").map(({ usage }) => usage));
}
await llama.stop();
const sum = (key) => usages.slice(0, STEPS).reduce((total, usage) => total + (usage[key] ?? 0), 0);
const share = Math.round((sum("cachedTokens") / sum("inputTokens")) * 100);
console.log(`over ${STEPS} steps from cold, ${share}% of ${sum("inputTokens")} prompt tokens came from cache`);
process.exit(0);
