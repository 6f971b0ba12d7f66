import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Model, ModelRequest } from "../../src/core/model.js";
import { awaitReply } from "../../src/core/reply.js";
import { loadWeights } from "../../src/engine/binding.js";
import { embedded, embeddedEmbedder } from "../../src/engine/embedded.js";
import { readGguf } from "../engine/read-gguf.js";
import { project, scratchFolder } from "../support/project.js";
import { engineHome, installed } from "./engine-set-up.js";
import { safetensors, startOllama } from "./set-up.js";

const never = new AbortController().signal;
const asking = (text: string, rest: Partial<ModelRequest> = {}): ModelRequest => ({
  system: "Be brief.",
  messages: [{ role: "user", text }],
  tools: [],
  maxOutputTokens: 40,
  ...rest,
});

describe("the conversion of SmolLM2-135M", () => {
  test("has the same tensors as Ollama's, byte for byte", async () => {
    const ollama = await startOllama(["tiny"]);
    onTestFinished(ollama.stop);
    const [ours, theirs] = [
      await readGguf((await installed("smollm2-135m")).file),
      await readGguf(await ollama.gguf("tiny")),
    ];
    expect([...ours.tensors.keys()].sort()).toEqual([...theirs.tensors.keys()].sort());
    for (const [name, { shape, dtype }] of theirs.tensors) {
      expect(ours.tensors.get(name)).toMatchObject({ shape, dtype });
      expect((await ours.bytes(name)).equals(await theirs.bytes(name)), name).toBe(true);
    }
    expect(ours.metadata).toMatchObject(
      Object.fromEntries(Object.entries(theirs.metadata).filter(([key]) => key.startsWith("llama."))),
    );
  });

  test("gives the token ids that the model's own tokenizer does", async () => {
    const [folder, { file, engine }] = [await safetensors("tiny"), await installed("smollm2-135m")];
    const json = (name: string) => JSON.parse(readFileSync(join(folder, name), "utf8"));
    const tokenizer = new Tokenizer(json("tokenizer.json"), json("tokenizer_config.json"));
    const { weights, dispose } = await loadWeights(file, engine, async () => ({}));
    onTestFinished(dispose);
    const texts = [
      "<|im_start|>user\nIt's 12345.67, isn't it?<|im_end|>\n",
      "naïve 日本語 😀 Привет\r\n\t\t  x",
      ...["../../src/engine/grammar.ts", "../../package.json"].map((path) =>
        readFileSync(join(import.meta.dirname, path), "utf8"),
      ),
    ];
    for (const text of texts) expect(weights.tokenize(text, true)).toEqual(tokenizer.encode(text).ids);
  });
});

describe("the engine", () => {
  let model: Model;
  const ask = (request: ModelRequest) => awaitReply(model.stream(request, never));
  beforeAll(async () => {
    const { file, engine } = await installed("smollm2-135m");
    model = embedded(file, { engine, contextWindow: 1024 });
  });
  afterAll(() => model?.close?.());

  test("streams an answer, and reads only what is new in the next step", async () => {
    const [request, deltas] = [asking("What is the capital of France?"), [] as string[]];
    const first = await awaitReply(model.stream(request, never), (event) => "text" in event && deltas.push(event.text));
    expect([first.message.text, first.stop]).toEqual([deltas.join(""), "end"]);
    expect(first.message.text).toContain("Paris");
    const second = await ask({
      ...request,
      messages: [...request.messages, first.message, { role: "user", text: "And of Italy?" }],
    });
    expect(second.usage.cachedTokens).toBeGreaterThanOrEqual(first.usage.inputTokens);
    expect(model.traits?.parameters).toBeCloseTo(0.135, 2);
  });

  test.each([1, 2, 3])("holds even wild sampling to a schema (seed %i)", async (seed) => {
    const list = { type: "array", items: { type: "boolean" }, minItems: 1, maxItems: 2 };
    const properties = { name: { enum: ['a"b', "é\\"] }, list, extra: { type: "null" } };
    const format = { anyOf: [{ type: "object", properties, required: ["name", "list"] }] };
    const { message } = await ask(
      asking("Write a poem.", { format, maxOutputTokens: 80, sampling: { temperature: 2, seed } }),
    );
    expect(JSON.parse(message.text)).toMatchObject({
      name: expect.stringMatching(/^(a"b|é\\)$/),
      list: expect.any(Array),
    });
  });

  test("outlives an embedder in the same process", async () => {
    const { file, engine } = await installed("all-minilm-l6-v2");
    const embedder = embeddedEmbedder(file, { engine });
    await model.prepare?.(never);
    expect(await embedder.embed(["a cat"])).toMatchObject([{ length: 384 }]);
    await embedder.close?.();
    expect((await ask(asking("What is the capital of France?"))).message.text).toContain("Paris");
  });

  test("overflows and is cancelled, and works afterwards", async () => {
    await expect(ask(asking("word ".repeat(1100)))).rejects.toMatchObject({ code: "overflow" });
    await expect(awaitReply(model.stream(asking("word ".repeat(900)), AbortSignal.timeout(20)))).rejects.toMatchObject({
      name: "TimeoutError",
    });
    expect((await ask(asking("What is the capital of France?"))).message.text).toContain("Paris");
  });
});

describe("what the engine has read", () => {
  const counting = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, n) => `Box ${from + n}.`).join(" ");
  const request = asking("What is the capital of France?", { system: `Be brief. ${counting(0, 40)}` });

  async function started(cacheFolder?: string) {
    const { file, engine } = await installed("smollm2-135m");
    const model = embedded(file, { engine, cacheFolder });
    onTestFinished(() => model.close?.());
    return model;
  }

  async function askedOnce(cacheFolder: string) {
    const model = await started(cacheFolder);
    const { message, usage } = await awaitReply(model.stream(request, never));
    await model.close?.();
    return { text: message.text, cached: usage.cachedTokens, read: usage.inputTokens };
  }

  test.each([
    ["cut short", (file: string) => truncateSync(file, statSync(file).size >> 1)],
    ["all zeros", (file: string) => writeFileSync(file, Buffer.alloc(statSync(file).size))],
    ["half zeros", (file: string) => writeFileSync(file, readFileSync(file).fill(0, statSync(file).size >> 1))],
  ])("serves a later start, and is read again when its file is %s", async (_, damage) => {
    const folder = scratchFolder();
    const cold = await askedOnce(folder);
    const warm = { ...cold, cached: cold.read - 1 };
    expect(cold).toMatchObject({ cached: 0, text: expect.stringContaining("Paris") });
    expect(await askedOnce(folder)).toEqual(warm);
    for (const name of readdirSync(folder)) if (name.endsWith(".state")) damage(join(folder, name));
    expect(await askedOnce(folder)).toEqual(cold);
    expect(await askedOnce(folder)).toEqual(warm);
  });

  test("is carried into a larger window", async () => {
    const model = await started();
    const short = asking(`${counting(0, 500)} Which boxes are there?`);
    const first = await awaitReply(model.stream(short, never));
    const question = { role: "user" as const, text: `${counting(500, 720)}\n\nWhat is the capital of France?` };
    const { message, usage } = await awaitReply(
      model.stream({ ...short, messages: [...short.messages, first.message, question] }, never),
    );
    expect(first.usage.inputTokens).toBeLessThan(3500);
    expect(usage.inputTokens).toBeGreaterThan(4096);
    expect(usage.cachedTokens).toBeGreaterThanOrEqual(first.usage.inputTokens);
    expect(message.text).toContain("Paris");
  });
});

test("the command has SmolLM2-1.7B change a file, with no server", async () => {
  const model = await safetensors("smol");
  await installed(model);
  const { cinch, text } = project({ "greet.js": 'export const greeting = "helo";\n' });
  const flags = ["--provider", "embedded", "--model", model, "--max-turns", "4", "--max-output-tokens", "200"];
  const { stderr } = await cinch(["run", ...flags, 'In greet.js, change "helo" to "hello".'], {
    env: { CINCH_HOME: engineHome },
  });
  expect(text("greet.js"), stderr).toContain('"hello"');
});
