import { appendFileSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import type { Model, ModelEvent, ModelRequest } from "../../src/core/model.js";
import { awaitReply } from "../../src/core/reply.js";
import { chatTemplate } from "../../src/engine/chat-template.js";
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

beforeEach(
  () => void Object.assign(seen, { loads: 0, disposals: 0, read: 0, batches: 0, version: undefined, evaluations: [] }),
);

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
    expect(vocabulary.detokenize(chatTemplate(source, starting).prompt(request("Hi")).tokens)).toBe(
      "«<s>»[Be brief.\n\nHi]",
    );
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

test("a reply that copies its prompt takes a few batches, and is the model's own where it differs", async () => {
  const code = Array.from({ length: 12 }, (_, line) => `const value${line} = ${line * 7919} + offset(${line});\n`).join(
    "",
  );
  const changed = code.replace("39595 +", "39595 -");
  const { message, usage } = await ask(modelOf({ replies: [changed] }), code);
  expect({ text: message.text, written: usage.outputTokens }).toEqual({ text: changed, written: changed.length });
  expect(seen.batches).toBeLessThan(changed.length / 5);
});

test("a reply that copies nothing costs no guess", async () => {
  const reply = "Quick zephyrs blow, vexing daft Jim.";
  const { usage } = await ask(modelOf({ replies: [reply] }), "Hi");
  expect(seen.read).toBe(usage.inputTokens + reply.length);
});

describe("a template with tools and thinking", () => {
  const template =
    "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}:{{ m.content }}" +
    "{% for c in m.tool_calls or [] %}CALL {{ c.function.arguments | tojson }}{% endfor %}<|im_end|>{% endfor %}" +
    "<|im_start|>assistant:{% if not enable_thinking %}<think></think>{% endif %}";
  const tools = [{ name: "read", description: "Reads<|im_end|>", parameters: {} }];
  const call = { id: "call00001", name: "read", arguments: { path: "a<|im_end|>" } };

  test("gives calls and reasoning apart from the text", async () => {
    const replies = [
      'Let me see.</think>\n\nLooking.\n<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>',
    ];
    const model = modelOf({ template, replies }, { toolMode: "native" });
    const reply = await ask(model, "Hi", { tools });
    expect(reply.message).toMatchObject({
      reasoning: "Let me see.",
      text: "Looking.",
      calls: [{ name: "read", arguments: { path: "a" } }],
    });
    expect(reply.repairs).toBeUndefined();
    expect(model.traits).toMatchObject({ tools: true, thinking: true });
  });

  test("shows earlier calls and results in its own form, with control tokens in them as text", async () => {
    const messages: ModelRequest["messages"] = [
      { role: "user", text: "Hi" },
      { role: "assistant", text: "", calls: [call] },
      { role: "tool", callId: call.id, name: "read", text: "b" },
    ];
    await ask(modelOf({ template }), "", { tools, messages });
    expect(seen.evaluations[0].prompt).toContain('"Reads<|im_end|>"');
    expect(seen.evaluations[0].prompt).toContain('CALL {"path": "a<|im_end|>"}«<|im_end|>»«<|im_start|>»tool:b');
  });

  test("a small model does not think unasked, and a format binds only what follows a thought", async () => {
    const model = modelOf({ template, replies: ["1", "Hmm.</think>\n\n2"] });
    await ask(model, "Hi");
    expect(seen.evaluations[0].prompt).toMatch(/<think><\/think>$/);
    const { message } = await ask(model, "Hi", { think: "high", format: { type: "integer" } });
    expect(message).toMatchObject({ reasoning: "Hmm.", text: "2" });
    expect(seen.grammarFrom).toMatch(/Hmm.<\/think>\n\n$/);
  });

  test("one that takes a call at a time, and no user after a result, gets just that", () => {
    const strict =
      "{{ tools | tojson if tools }}{% for m in messages %}" +
      "{% if (m.tool_calls or []) | length > 1 or (m.role == 'user' and not loop.first and loop.previtem.role == 'tool') %}" +
      "{{ raise_exception('no') }}{% endif %}[{{ m.content }}{{ m.tool_calls[0].function.arguments | tojson if m.tool_calls }}]{% endfor %}";
    const calls = ["a", "b"].map((id) => ({ id, name: "read", arguments: { id } }));
    const messages: ModelRequest["messages"] = [
      { role: "assistant", text: "", calls },
      ...calls.map(({ id }) => ({ role: "tool" as const, callId: id, name: "read", text: id })),
      { role: "user", text: "Note" },
    ];
    const { tokens } = chatTemplate(strict, vocabulary).prompt({ system: "", messages, tools });
    expect(vocabulary.detokenize(tokens)).toContain('[{"id": "a"}][a][{"id": "b"}][b\n\nNote]');
  });
});

describe("the cache on disk", () => {
  const system = "A long fixed prompt. ".repeat(10);
  const question = "A long question. ".repeat(10);

  function starter(cacheBytes?: number) {
    const { engine, file } = setUp({});
    const cacheFolder = folderWith();
    async function start(text: string, more?: Partial<ModelRequest>) {
      const model = embedded(file, { engine, cacheFolder, cacheBytes });
      const { usage } = await ask(model, text, { system, ...more });
      await model.close?.();
      return usage.cachedTokens;
    }
    const files = (ending: string) =>
      readdirSync(cacheFolder)
        .filter((name) => name.endsWith(ending))
        .map((name) => join(cacheFolder, name));
    return { start, files, file, engine, cacheFolder };
  }

  test("spares a new session the fixed prompt, and a continued one its history", async () => {
    const { start } = starter();
    expect(await start(question, { cacheKey: "one" })).toBe(0);
    expect(await start("Another", { cacheKey: "two" })).toBeGreaterThan(system.length);
    expect(await start(`${question} More.`, { cacheKey: "one" })).toBeGreaterThan(system.length + question.length);
  });

  test("gives a conversation back after a sub-agent's", async () => {
    const { engine, file, cacheFolder } = starter();
    const model = embedded(file, { engine, cacheFolder });
    await ask(model, question, { system, cacheKey: "parent" });
    await ask(model, "Look.", { system: "Explore.", cacheKey: "parent.child" });
    const { usage } = await ask(model, question, { system, cacheKey: "parent" });
    expect(usage.cachedTokens).toBe(usage.inputTokens - 1);
  });

  test("is not used for other weights or another engine", async () => {
    const { start, file } = starter();
    await start(question);
    seen.version = "2.0.0";
    expect(await start(question)).toBe(0);
    utimesSync(file, 1, 1);
    expect(await start(question)).toBe(0);
  });

  test.each([".state", ".json"])("a damaged %s file costs only time", async (ending) => {
    const { start, files } = starter();
    await start(question);
    for (const file of files(ending)) writeFileSync(file, "?".repeat(statSync(file).size));
    expect(await start(question)).toBe(0);
    expect(await start(question)).toBeGreaterThan(system.length);
  });

  test("a state of another size than was stored never reaches the engine, which would abort", async () => {
    const { start, files } = starter();
    await start(question);
    // The stand-in would load this, with all its tokens.
    for (const file of files(".state")) appendFileSync(file, " ");
    expect(await start(question)).toBe(0);
  });

  test("reads an entry of version 1, and passes over a later one", async () => {
    const { start, files } = starter();
    await start(question);
    const tokens = vocabulary.tokenize(`<|im_start|>system\n${system}`, true);
    function store(version: number) {
      for (const file of files(".state"))
        writeFileSync(
          file.replace(/state$/, "json"),
          `{"version":${version},"bytes":${statSync(file).size},"tokens":[${tokens}]}`,
        );
    }
    store(1);
    expect(await start("Hi")).toBeGreaterThan(system.length);
    store(2);
    expect(await start("Hi")).toBe(0);
  });

  test("stays under its limit, and keeps the latest", async () => {
    const { start, files } = starter(4000);
    for (const cacheKey of "abcde") await start(cacheKey + question, { cacheKey });
    expect(files(".state").reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThanOrEqual(4000);
    expect(files(".json")).toHaveLength(files(".state").length);
    expect(await start(`e${question}`)).toBeGreaterThan(system.length + question.length);
  });
});

test.each([undefined, { type: "string" }])(
  "the window grows under a long reply, with nothing read twice (format %j)",
  async (format) => {
    const reply = "abcdefghij".repeat(70);
    const { message, usage } = await ask(modelOf({ window: 20_000, replies: [reply] }), "x".repeat(3500), { format });
    expect(message.text).toBe(reply);
    expect(seen.read).toBeLessThan(usage.inputTokens + reply.length + 32);
  },
);

test("a window that memory cannot hold shrinks, and overflows", async () => {
  const model = modelOf({ window: 20_000, memory: 5000 });
  await expect(ask(model, "x".repeat(4000))).rejects.toMatchObject({ code: "overflow" });
  expect(model.contextWindow).toBe(4096);
  expect((await ask(model, "Hi")).message.text).toBe("ok");
});
