// The embedded engine on one model: its speed, what guessing from the prompt gains, and starts with the cache on disk.
// Usage: npm run build && node --import tsx bench/engine.mjs MODEL [OLLAMA_URL OLLAMA_MODEL]
// With the last two, an Ollama that serves the same weights is measured too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { loadChat } from "../src/engine/chat.js";
import { sharedLength } from "../src/engine/prompt-cache.js";
import { speculate } from "../src/engine/speculation.js";
import { ollamaClient } from "../src/models/protocols/ollama-client.js";
import { engineHome, installed } from "../test/live/engine-set-up.js";
import { CINCH, scratchProject } from "./support/agents.mjs";

const [name, ollamaUrl, ollamaModel] = process.argv.slice(2);
const { file, engine } = await installed(name);
const never = new AbortController().signal;
const PASSAGE = readFileSync(new URL("passage.py", import.meta.url), "utf8");
const REWRITE = `\`\`\`python\n${PASSAGE}\`\`\`\n\nA member's discount should be 15%. Reply with the whole of the changed code.`;
const PROSE = "Explain to a new programmer why tests are worth writing.";
const PROSE_TOKENS = 100;
const perSecond = (tokens, since) => (1000 * tokens) / (performance.now() - since);
const show = (rate) => `${rate.toFixed(1)} tokens/s`;

console.log(`${name} on ${cpus().length} × ${cpus()[0].model}`);
const chat = await loadChat(file, { engine, contextWindow: 4096 }, never);
for (const [kind, text, limit] of [
  ["a rewrite of 40 lines", REWRITE, 600],
  ["prose", PROSE, PROSE_TOKENS],
]) {
  const request = { system: "Be brief.", messages: [{ role: "user", text }], tools: [] };
  const { tokens } = chat.template.prompt(request);
  const startedAt = performance.now();
  for await (const _ of chat.read(request, tokens.slice(0, -1), never));
  if (text === REWRITE) console.log(`reading ${tokens.length} tokens: ${show(perSecond(tokens.length, startedAt))}`);
  async function write(stream) {
    await chat.window.sequence.adaptStateToTokens(tokens.slice(0, -1), false);
    const [written, since] = [[], performance.now()];
    for await (const token of stream) if (written.push(token) === limit) break;
    return { written, rate: perSecond(written.length, since) };
  }
  const plain = await write(chat.window.sequence.evaluate(tokens.slice(-1), {}));
  const guessing = await write(speculate({ ...chat, ...chat.window }, tokens, {}, limit));
  const output = `the first ${sharedLength(plain.written, guessing.written)} of them the same`;
  console.log(
    `${kind}, ${plain.written.length} tokens: ${show(plain.rate)} plainly, ${(guessing.rate / plain.rate).toFixed(2)} × that with guesses, ${output}`,
  );
}
await chat.dispose();

if (ollamaUrl) {
  const client = ollamaClient({ baseUrl: ollamaUrl });
  const ask = (content, num_predict, keep_alive) =>
    client.chat({
      model: ollamaModel,
      messages: [{ role: "user", content }],
      options: { num_predict, temperature: 0 },
      keep_alive,
    });
  const read = await ask(REWRITE, 1);
  const written = await ask(PROSE, PROSE_TOKENS, 0);
  const rates = [read.prompt_eval_count / read.prompt_eval_duration, written.eval_count / written.eval_duration];
  console.log(`Ollama: reading ${show(rates[0] * 1e9)}, prose ${show(rates[1] * 1e9)}`);
}

const { cwd } = scratchProject();
/** From the start of the process to the end of its prompt, where the first token is sampled. */
async function firstToken(...args) {
  const flags = ["--provider", "embedded", "-m", name, "--json", "--max-turns", "1", "--max-output-tokens", "40"];
  const startedAt = performance.now();
  const env = { ...process.env, CINCH_HOME: engineHome };
  const child = spawn(process.execPath, [CINCH, "run", ...args, ...flags], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  let first;
  for await (const line of createInterface(child.stdout)) {
    const { type, usage } = JSON.parse(line);
    if (type === "reply") first ??= { ...usage, seconds: (performance.now() - startedAt - usage.outputMs) / 1000 };
  }
  await exited;
  return first;
}
rmSync(join(engineHome, "prompt-cache"), { recursive: true, force: true });
const cold = await firstToken("What number is in src/part3.js?");
for (const [kind, { seconds, cachedTokens, inputTokens }] of [
  ["cold", cold],
  ["continued", await firstToken("-c", "Is that odd?")],
  ["a new session, with the same request", await firstToken("What number is in src/part3.js?")],
  ["a new session, with another request", await firstToken("What does src/part7.js export?")],
]) {
  const share = (seconds / cold.seconds).toFixed(2);
  console.log(
    `first token, ${kind}: ${seconds.toFixed(1)} s, ${share} × cold, ${cachedTokens} of ${inputTokens} tokens cached`,
  );
}
