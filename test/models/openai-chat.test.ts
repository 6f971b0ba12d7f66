import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openaiEmbedder } from "../../src/models/embedders.js";
import { openaiChat } from "../../src/models/protocols/openai-chat.js";
import { ask, endless, HELLO, never, PICTURE, READ, refuse, serve, sse } from "./wire.js";

const CHAT = "/v1/chat/completions";
const delta = (fields: object, finish_reason?: string) => ({ choices: [{ delta: fields, finish_reason }] });
const stream = (...deltas: object[]) => sse(...deltas.map((fields) => delta(fields)), delta({}, "stop"), "[DONE]");
const piece = (index?: number, id?: string, name?: string, text?: string | object) => ({
  tool_calls: [{ index, id, function: { name, arguments: text } }],
});
const invalid = (message: string) => refuse(400, { error: { message } });
const HI = stream({ content: "Hi." });
const CALLED = [
  HELLO,
  {
    role: "assistant",
    text: "",
    calls: [{ id: "call|odd", name: "functions.read", arguments: {}, malformed: '{"pa' }],
  },
  { role: "tool", callId: "call|odd", name: "functions.read", text: "a.png", images: [PICTURE] },
  { role: "user", text: "Go on." },
] as never;

async function setUp(chat: Parameters<typeof serve>[0][string] = HI, options = {}, routes = {}) {
  const server = await serve({ [CHAT]: chat, ...routes });
  return {
    server,
    model: openaiChat("m", { baseUrl: `${server.url}/v1`, ...options }),
    sent: () => server.bodies(CHAT),
  };
}

describe("streamed calls", () => {
  const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
  test.each([
    ["share index 0", [piece(0, "x", "read", A), piece(0, "y", "read", B)], ["a", "b"]],
    [
      "have no index",
      [
        piece(undefined, "x", "read", '{"path"'),
        piece(undefined, undefined, undefined, ':"a"}'),
        piece(undefined, "y", "read", B),
      ],
      ["a", "b"],
    ],
    ["have no id", [piece(0, "", "read", A), piece(1, "", "read", B)], ["a", "b"]],
    ["have neither", [piece(undefined, "", "read", A), piece(undefined, "", "read", B)], ["a", "b"]],
    ["share an id", [piece(0, "x", "read", A), piece(1, "x", "read", B)], ["a", "b"]],
    [
      "interleave",
      [
        piece(0, "x", "read", '{"path"'),
        piece(1, "y", "read", '{"path"'),
        piece(0, "", "", ':"a"}'),
        piece(1, "", "", ':"b"}'),
      ],
      ["a", "b"],
    ],
    [
      "get a new id with each fragment",
      [piece(0, "x", "read", ""), piece(0, "y", "", '{"path"'), piece(0, "z", undefined, ':"a"}')],
      ["a"],
    ],
    ["change their index", [piece(0, "x", "read", '{"path"'), piece(1, undefined, undefined, ':"a"}')], ["a"]],
    [
      "repeat their id and name",
      [piece(0, "x", "read", '{"path"'), piece(0, "x", "read", ':"a"}'), piece(0, "x", "read", "")],
      ["a"],
    ],
    [
      "are sent again whole",
      [piece(0, "x", "read", '{"path"'), piece(0, "", "", ':"a"}'), piece(0, "x", "read", A)],
      ["a"],
    ],
    ["come parsed", [piece(0, "x", "read", { path: "a" })], ["a"]],
    [
      "have null for what is absent",
      [piece(0, "x", "read", A), { tool_calls: [{ index: 0, id: null, function: null }] }],
      ["a"],
    ],
  ])("that %s", async (_title, deltas, paths) => {
    const { message } = await ask((await setUp(stream(...deltas))).model);
    expect(message.calls).toMatchObject(paths.map((path) => ({ name: "read", arguments: { path } })));
  });

  test("are the same however they are cut", async () => {
    let answer = "";
    const { model } = await setUp((response) => response.end(answer));
    const inputs = fc.array(fc.dictionary(fc.constantFrom("a", "b"), fc.string(), { noNullPrototype: true }), {
      maxLength: 4,
    });
    const property = fc.asyncProperty(
      inputs,
      fc.integer({ min: 1, max: 9 }),
      fc.boolean(),
      async (calls, size, isIndexed) => {
        const pieces = calls.flatMap((input, at) => {
          const index = isIndexed ? at : 0;
          const fragments = JSON.stringify(input).match(new RegExp(`.{1,${size}}`, "g")) ?? [];
          return [
            piece(index, `id${at}`, "read"),
            ...fragments.map((text) => piece(index, undefined, undefined, text)),
          ];
        });
        answer = stream(...pieces);
        expect((await ask(model)).message.calls.map((call) => call.arguments)).toEqual(calls);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("that are no object are marked, and so is one cut before its arguments", async () => {
    const cut = sse(
      delta(piece(0, "x", "read", "[1]")),
      delta(piece(1, "y", "list", "")),
      delta(piece(2, "z", "write", ""), "length"),
    );
    const { message, stop } = await ask((await setUp(cut)).model);
    expect([stop, ...message.calls.map(({ malformed }) => malformed)]).toEqual(["length", "[1]", undefined, "{"]);
  });
});

test("reads a gateway's plain JSON", async () => {
  const message = { content: "Hi.", tool_calls: [{ id: "x", function: { name: "read", arguments: "{}" } }] };
  const usage = { prompt_tokens: 9, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 4 } };
  const reply = await ask((await setUp(JSON.stringify({ choices: [{ message }], usage }, null, 2))).model);
  expect(reply).toMatchObject({
    message: { text: "Hi.", calls: [{ id: "x" }] },
    usage: { inputTokens: 9, cachedTokens: 4 },
  });
});

test.each([
  ["lacks its end", sse(delta({ content: "Ha" })), "transient"],
  ["holds an error", sse(delta({ content: "Ha" }), { error: { code: 502, message: "Provider down" } }), "transient"],
  ["ends in an error", sse(delta({}, "error"), "[DONE]"), "transient"],
  ["is an error with status 200", { error: "Unexpected endpoint or method." }, "rejected"],
  ["has the wrong shape", sse(delta({ tool_calls: 7 })), "bad_response"],
])("a stream that %s", async (_title, answer, code) => {
  await expect(ask((await setUp(answer)).model)).rejects.toMatchObject({ code });
});

test("ends endless arguments", async () => {
  const { model } = await setUp(
    endless(sse(delta(piece(0, "", "", "x".repeat(300)))), sse(delta(piece(0, "x", "write", '{"a":"')))),
  );
  expect(await ask(model)).toMatchObject({ stop: "length", message: { calls: [{ arguments: {} }] } });
});

test.each(["reasoning_content", "reasoning"])(
  "sends %s back under its name, after a resume too, to that model alone",
  async (field) => {
    const { model, sent, server } = await setUp(stream({ [field]: "Hm." }, { content: "Hi." }));
    const messages = JSON.parse(JSON.stringify([HELLO, (await ask(model)).message, HELLO]));
    for (const name of ["m", "other"]) await ask(openaiChat(name, { baseUrl: `${server.url}/v1` }), { messages });
    expect(sent()[1].messages[2]).toEqual({ role: "assistant", content: "Hi.", [field]: "Hm." });
    expect(sent()[2].messages[2]).toEqual({ role: "assistant", content: "Hi." });
  },
);

test("joins OpenRouter's reasoning details and sends them back", async () => {
  const detail = (fields: object) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const { model, sent } = await setUp(
    stream(detail({ text: "H" }), detail({ text: "m." }), detail({ signature: "sig" }), { content: "Hi." }),
  );
  await ask(model, { messages: [HELLO, (await ask(model)).message, HELLO] });
  expect(sent()[1].messages[2].reasoning_details).toEqual([
    { type: "reasoning.text", index: 0, text: "Hm.", signature: "sig" },
  ]);
});

test("makes any history valid, with a result's images in the user's next message", async () => {
  const { model, sent } = await setUp();
  await ask(model, { messages: CALLED });
  const [, , { tool_calls }, result, ...rest] = sent()[0].messages;
  expect(tool_calls).toEqual([
    { id: expect.stringMatching(/^\w{9}$/), type: "function", function: { name: "functions_read", arguments: "{}" } },
  ]);
  expect(result.tool_call_id).toBe(tool_calls[0].id);
  expect(rest).toEqual([
    {
      role: "user",
      content: [
        { type: "text", text: "Go on." },
        { type: "image_url", image_url: { url: "data:image/png;base64,UElD" } },
      ],
    },
  ]);
});

test("maps settings and a format", async () => {
  const { model, sent } = await setUp(HI, { think: "off", sampling: { topP: 0.9, minP: 0.1 }, maxOutputTokens: 50 });
  await ask(model, { format: READ.parameters });
  expect(sent()[0]).toMatchObject({
    top_p: 0.9,
    min_p: 0.1,
    max_tokens: 50,
    chat_template_kwargs: { enable_thinking: false },
    response_format: { json_schema: { schema: READ.parameters } },
  });
  expect(sent()[0]).not.toHaveProperty("tools");
});

describe("a server's demand is met, and remembered", () => {
  test.each([
    ["Unrecognized request argument supplied: top_k", (body) => !("top_k" in body)],
    ["Use 'max_completion_tokens' instead.", (body) => body.max_completion_tokens === 5 && !body.max_tokens],
    ["Missing `reasoning_content` field in the assistant message", (body) => body.messages[2].reasoning_content === ""],
    ["Unexpected role 'user' after role 'tool'", (body) => body.messages[4].role === "assistant"],
    ["m is not a multimodal model", (body) => !JSON.stringify(body).includes("UElD")],
  ])("%s", async (message, isMet) => {
    const { model, sent } = await setUp([invalid(message), HI], { sampling: { topK: 5 }, maxOutputTokens: 5 });
    for (let turn = 0; turn < 2; turn++) await ask(model, { messages: CALLED });
    expect(sent().map(isMet)).toEqual([false, true, true]);
  });

  test("but a refusal that stays is reported", async () => {
    const { model, sent } = await setUp(invalid("top_k is wrong; use max_completion_tokens"), {
      sampling: { topK: 5 },
    });
    await expect(ask(model)).rejects.toMatchObject({ code: "rejected" });
    expect([sent().length, model.traits?.unsupported]).toEqual([3, ["topK"]]);
  });
});

describe("the window", () => {
  const listing = (fields: object) => ({ "/v1/models": { data: [{ id: "m", ...fields }] } });
  const unknownRoute = { error: "Unexpected endpoint or method." };
  test.each([
    [
      "llama.cpp",
      { ...listing({ meta: { n_ctx_train: 262_144 } }), "/props": { default_generation_settings: { n_ctx: 12_288 } } },
    ],
    ["vLLM", listing({ max_model_len: 12_288 })],
    ["OpenRouter", listing({ context_length: 12_288 })],
    [
      "LM Studio",
      {
        "/props": unknownRoute,
        "/api/v1/models": {
          models: [
            { key: "m", max_context_length: 262_144, loaded_instances: [{ config: { context_length: 12_288 } }] },
          ],
        },
      },
    ],
    [
      "an older LM Studio",
      {
        "/api/v1/models": unknownRoute,
        "/api/v0/models": { data: [{ id: "m", max_context_length: 262_144, loaded_context_length: 12_288 }] },
      },
    ],
  ])("is the loaded one on %s, even if more is asked for", async (_server, routes) => {
    for (const contextWindow of [undefined, 100_000]) {
      const { model } = await setUp(HI, { contextWindow }, routes);
      await model.prepare?.(never);
      expect(model.contextWindow).toBe(12_288);
    }
  });

  test("is assumed, with a notice, until an overflow states it", async () => {
    const { model } = await setUp([HI, invalid("This model's maximum context length is 4096 tokens.")]);
    expect((await ask(model)).notices).toEqual([expect.stringContaining("--context")]);
    await expect(ask(model)).rejects.toMatchObject({ code: "overflow" });
    expect(model.contextWindow).toBe(4096);
  });
});

test("a hosted server gets no local probe and no warm-up", async () => {
  const server = await serve({ [CHAT]: HI });
  await ask(openaiChat("m", server.hosted), { warmUp: true });
  expect(server.requests.map(({ url }) => url)).toEqual(["http://hosted.invalid/v1/models"]);
});

test("embeddings come back in the order of the texts", async () => {
  const data = [
    { index: 1, embedding: [2] },
    { index: 0, embedding: [1] },
  ];
  const embedder = openaiEmbedder("m", { baseUrl: (await serve({ "/embeddings": { data } })).url });
  expect(await embedder.embed(["a", "b"])).toEqual([[1], [2]]);
  await expect(embedder.embed(["a"])).rejects.toMatchObject({ code: "bad_response" });
});

test("llama.cpp is asked for its progress, and a long prompt and a long call are told of", async () => {
  const chat = sse(
    { choices: [], prompt_progress: { total: 4000, cache: 0, processed: 2048 } },
    delta(piece(0, "x", "write", '{"path":"src/a.ts","content":"')),
    ...Array.from({ length: 30 }, () => delta(piece(0, undefined, undefined, "0123456789"))),
    delta(piece(0, undefined, undefined, '"}'), "stop"),
  );
  const { model, sent } = await setUp(chat, {}, { "/props": { default_generation_settings: { n_ctx: 8192 } } });
  expect((await ask(model)).events).toEqual([
    { type: "reading", done: 2048, total: 4000 },
    { type: "drafting", name: "write", path: "src/a.ts", characters: 130 },
    { type: "drafting", name: "write", path: "src/a.ts", characters: 260 },
  ]);
  const other = await setUp();
  await ask(other.model);
  expect({ llamaCpp: sent()[0].return_progress, other: other.sent()[0].return_progress }).toEqual({ llamaCpp: true });
});

test.each([
  [90, undefined],
  [10, 0],
])(
  "on llama.cpp, where a parent finds %i of its 100 tokens again, the next sub-agent gets slot %s",
  async (cached, slot) => {
    const slots = [
      { id: 0, id_task: 4 },
      { id: 1, id_task: 2, is_processing: true },
      { id: 2, id_task: 9 },
    ];
    const props = { default_generation_settings: { n_ctx: 4096 }, total_slots: 3 };
    const reply = sse(delta({}, "stop"), { usage: { prompt_tokens: 100 }, timings: { cache_n: cached } }, "[DONE]");
    const { model, server } = await setUp(reply, {}, { "/props": props, "/slots": JSON.stringify(slots) });
    for (const cacheKey of ["parent", "parent.one", "parent", "parent.two", "parent", "other"])
      await ask(model, { cacheKey });
    expect(server.bodies(CHAT).map((body) => body.id_slot)).toEqual([
      undefined,
      undefined,
      undefined,
      slot,
      undefined,
      undefined,
    ]);
  },
);

test("tells of a short call once it is whole, to whoever asks", async () => {
  const { model } = await setUp(stream(piece(0, "a", "read", '{"path":"{x}'), piece(0, undefined, undefined, '"}')));
  async function drafted(earlyCalls: boolean) {
    const events = [];
    for await (const event of model.stream({ system: "", messages: [HELLO], tools: [], earlyCalls }, never))
      if (event.type === "drafted") events.push(event);
    return events;
  }
  expect(await drafted(true)).toEqual([
    { type: "drafted", call: { id: "a", name: "read", arguments: { path: "{x}" } } },
  ]);
  expect(await drafted(false)).toEqual([]);
});
