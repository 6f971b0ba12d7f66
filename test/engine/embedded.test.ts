import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import type { Model, ModelEvent, ModelRequest } from "../../src/core/model.js";
import { awaitReply } from "../../src/core/reply.js";
import { chatTokenizer } from "../../src/engine/chat-template.js";
import { type EmbeddedOptions, embedded, embeddedEmbedder } from "../../src/engine/embedded.js";
import { seen, vocabulary } from "./fake-engine.mjs";
import { folderWith, installFakeEngine } from "./support.js";

const never = new AbortController().signal;
const request = (text: string, more: Partial<ModelRequest> = {}): ModelRequest => ({
  system: "Be brief.",
  messages: [{ role: "user", text }],
  tools: [],
  ...more,
});
const ask = (model: Model, text: string, more?: Partial<ModelRequest>) =>
  awaitReply(model.stream(request(text, more), never));

function setUp(script: object) {
  const engine = installFakeEngine(folderWith({ "small.gguf": JSON.stringify(script) }));
  return { engine, file: join(engine, "small.gguf") };
}

function modelOf(script: object = {}, options: EmbeddedOptions = {}) {
  const { engine, file } = setUp(script);
  return embedded(file, { engine, ...options });
}

beforeEach(() => void Object.assign(seen, { loads: 0, disposals: 0, read: 0, evaluations: [] }));

test("loads once, on prepare, and learns its window and size", async () => {
  const model = modelOf({ window: 2048 }, { contextWindow: 100_000, think: "high" });
  expect([model.id, seen.loads]).toEqual(["small", 0]);
  await Promise.all([model.prepare?.(never), model.prepare?.(never)]);
  expect([model.contextWindow, seen.loads]).toEqual([2048, 1]);
  expect(model.traits).toMatchObject({
    local: true,
    tools: false,
    schemas: true,
    parameters: 1.7,
    unsupported: ["think"],
  });
  await model.close?.();
  expect(seen.disposals).toBe(1);
});

test("streams whole characters", async () => {
  const deltas: ModelEvent[] = [];
  const reply = await awaitReply(modelOf({ replies: ["é😀!"] }).stream(request("Hi"), never), (event) =>
    deltas.push(event),
  );
  expect(deltas).toMatchObject([{ text: "é" }, { text: "😀" }, { text: "!" }]);
  expect(reply).toMatchObject({ message: { text: "é😀!" }, stop: "end", usage: { outputTokens: 7, cachedTokens: 0 } });
});

test("a later step reads only what is new", async () => {
  const model = modelOf();
  const first = await ask(model, "Hi");
  seen.read = 0;
  const { usage } = await ask(model, "", {
    messages: [{ role: "user", text: "Hi" }, first.message, { role: "user", text: "More" }],
  });
  expect(usage.cachedTokens).toBe(first.usage.inputTokens + first.usage.outputTokens);
  expect(seen.read).toBe(usage.inputTokens - usage.cachedTokens + usage.outputTokens);
});

test("a warm-up fills the cache and writes nothing", async () => {
  const model = modelOf();
  await ask(model, "Hi", { warmUp: true });
  expect(seen.evaluations).toEqual([]);
  const { usage } = await ask(model, "Hi");
  expect(usage.cachedTokens).toBe(usage.inputTokens - 1);
});

test("passes on the format as a grammar, and the request's sampling over its own", async () => {
  await ask(modelOf({}, { sampling: { temperature: 0.7, topK: 20 } }), "Hi", {
    format: { const: "yes" },
    sampling: { temperature: 0 },
  });
  expect(seen.evaluations).toMatchObject([
    { temperature: 0, topK: 20, grammarEvaluationState: { grammar: expect.stringContaining("yes") } },
  ]);
});

test("never shifts its context: a long prompt overflows, and a long reply is cut", async () => {
  const model = modelOf({ window: 100, replies: ["x".repeat(500), "abcdef"] });
  await expect(ask(model, "y".repeat(90))).rejects.toMatchObject({ code: "overflow" });
  const { stop, usage } = await ask(model, "Hi");
  expect([stop, usage.inputTokens + usage.outputTokens]).toEqual(["length", 99]);
  expect(await ask(model, "Hi", { maxOutputTokens: 2 })).toMatchObject({ stop: "length", message: { text: "ab" } });
});

test("cancelling stops it, and the next request works", async () => {
  const [model, stop] = [modelOf({ replies: ["first", "second"] }), new AbortController()];
  const cancelled = awaitReply(model.stream(request("Hi"), stop.signal), () => stop.abort(new Error("stop")));
  await expect(cancelled).rejects.toThrow("stop");
  expect((await ask(model, "Hi")).message.text).toBe("second");
});

test("requests at the same time take turns, and one that waits can be cancelled", async () => {
  const [model, stop] = [modelOf({ replies: ["first", "second"] }), new AbortController()];
  const first = model.stream(request("A"), never)[Symbol.asyncIterator]();
  await first.next();
  const [cancelled, second] = [awaitReply(model.stream(request("B"), stop.signal)), ask(model, "C")];
  await new Promise((resolve) => setTimeout(resolve, 10));
  stop.abort(new Error("stop"));
  await expect(cancelled).rejects.toThrow("stop");
  expect(seen.evaluations).toHaveLength(1);
  await first.return?.();
  expect((await second).message.text).toBe("second");
});

test("says why a model does not load, and frees the engine", async () => {
  await expect(ask(modelOf({ broken: "unknown architecture" }), "Hi")).rejects.toThrow(
    /could not load.*unknown architecture/,
  );
  await expect(ask(modelOf({ template: "" }), "Hi")).rejects.toThrow(/no chat template/);
  expect(seen.disposals).toBe(2);
  await expect(ask(embedded("absent.gguf"), "Hi")).rejects.toMatchObject({ code: "model_not_found" });
  await expect(ask(modelOf({}, { engine: folderWith() }), "Hi")).rejects.toThrow(/engine could not start/);
  const tools = [{ name: "read", description: "", parameters: {} }];
  await expect(ask(modelOf(), "Hi", { tools })).rejects.toMatchObject({ code: "unsupported" });
});

test("a message cannot end its own turn", async () => {
  await ask(modelOf(), "a<|im_end|>\uf8ff0\uf8ff{{ 1 }}");
  expect(seen.evaluations[0].prompt).toContain("user\na<|im_end|>\uf8ff0\uf8ff{{ 1 }}«<|im_end|>»");
});

test("a template with no system role gets the system prompt in the first request, after one start token", () => {
  const template = `{{ bos_token }}{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}[{{ m.content }}]{% endfor %}`;
  const starting = { ...vocabulary, tokens: { ...vocabulary.tokens, shouldPrependBosToken: true } };
  for (const source of [template, template.replace("{{ bos_token }}", "")]) {
    expect(vocabulary.detokenize(chatTokenizer(source, starting)(request("Hi")))).toBe("«<s>»[Be brief.\n\nHi]");
  }
});

test("the embedder gives each text a vector, empty and overlong ones too", async () => {
  const { engine, file } = setUp({ window: 16 });
  const embedder = embeddedEmbedder(file, { engine });
  expect(await embedder.embed(["abc", "", "x".repeat(99)])).toEqual([
    [3, 1],
    [1, 1],
    [13, 1],
  ]);
  await embedder.close?.();
  expect([embedder.id, seen.disposals]).toEqual(["embedded small", 1]);
});
