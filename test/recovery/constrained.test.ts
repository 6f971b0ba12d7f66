import fc from "fast-check";
import { expect, test } from "vitest";
import { CinchError } from "../../src/core/errors.js";
import { withToolMode } from "../../src/models/constrained.js";
import { ask, fakeModel, splits, TOOLS } from "./play.js";

const SMALL = { parameters: 1.7, schemas: true };
const CALL = '{"name":"read","arguments":{"path":"a"}}';
const answer = (text) => `{ "name": "answer",\n"arguments": {"text": ${JSON.stringify(text)}} }`;

async function play(turn, traits = SMALL, request = {}, mode = "auto") {
  const model = fakeModel([turn], traits);
  return { ...(await ask(withToolMode(model, mode), request)), sent: model.requests[0] };
}

test.each([
  ["auto", { parameters: 8, tools: true }, false],
  ["auto", {}, false],
  ["auto", { parameters: 3 }, true],
  ["auto", { parameters: 27, tools: false }, true],
  ["native", SMALL, false],
  ["constrained", { parameters: 70 }, true],
])("%s with %j describes the tools in the prompt: %s", async (mode, traits, isDescribed) => {
  const { sent } = await play({ chunks: ["Hi."] }, traits, {}, mode);
  expect([sent.tools.length === 0, sent.system.includes("read(path")]).toEqual([isDescribed, isDescribed]);
});

test("a server that turns out to take no tools is asked again, and from then on, without", async () => {
  const model = fakeModel([new CinchError("unsupported", "x does not support tools"), { chunks: [CALL] }, {}]);
  const layered = withToolMode(model, "auto");
  expect((await ask(layered)).calls).toEqual([["read", { path: "a" }]]);
  await ask(layered);
  expect(model.requests.map(({ tools }) => tools.length)).toEqual([TOOLS.length, 0, 0]);
});

test("the schema holds each tool and the answer, and the reply is an ordinary call", async () => {
  const { sent, calls, shown, repairs } = await play({ chunks: [...CALL] });
  expect(sent.format.anyOf.map(({ properties }) => properties.name.const)).toEqual([
    ...TOOLS.map(({ name }) => name),
    "answer",
  ]);
  expect([calls, shown, repairs]).toEqual([[["read", { path: "a" }]], "", undefined]);
});

test("where the server takes no schema, the reply is parsed", async () => {
  const { sent, calls, text } = await play({ chunks: [`Looking.\n<tool_call>${CALL}</tool_call>`] }, { tools: false });
  expect([sent.format, calls, text]).toEqual([undefined, [["read", { path: "a" }]], "Looking."]);
});

test("history becomes alternating plain turns", async () => {
  const made = ["1", "2"].map((id) => ({ id, name: "read", arguments: { path: "a" } }));
  const messages = [
    { role: "user", text: "Go." },
    { role: "assistant", text: "", calls: made },
    ...made.map(({ id }) => ({ role: "tool", callId: id, name: "read", text: `r${id}` })),
    { role: "user", text: "A note." },
    { role: "assistant", text: "Done.", calls: [] },
    { role: "user", text: "More." },
  ];
  const { sent } = await play({}, SMALL, { messages });
  expect(sent.messages.map(({ role, text }) => `${role}: ${text}`)).toEqual([
    "user: Go.",
    `assistant: ${CALL}\n${CALL}`,
    "user: <tool_response>r1</tool_response>\n\n<tool_response>r2</tool_response>\n\nA note.",
    'assistant: {"name":"answer","arguments":{"text":"Done."}}',
    "user: More.",
  ]);
});

test("the answer streams as plain text, wherever it is split", async () => {
  const written = answer('A "b"\n\\ é').replace("é", "\\u00e9\\ud83d\\ude00");
  for (const chunks of splits(written)) {
    const { text, shown, deltas } = await play({ chunks });
    expect([text, shown, deltas.every((delta) => delta.isWellFormed())]).toEqual(['A "b"\n\\ é😀', text, true]);
  }
  expect((await play({ chunks: [answer("One").slice(0, -4), " two", '"}}'] })).deltas).toEqual(["One", " two"]);
});

test.each([
  ['{"arguments":{"text":"It is 4."},"name":"answer"}', "It is 4."],
  ['{"name":"answer","parameters":{"answer":4}}', "4"],
  [`\`\`\`json\n${answer("It is 4.")}\n\`\`\``, "It is 4."],
  [`<think>Hm.</think>${answer("It is 4.")}`, "It is 4."],
  [`<tool_call>${answer("It is 4.")}</tool_call>`, "It is 4."],
  ['{"name":"answer","arguments":{"text":"Use "a", "b" or "c"."}}', 'Use "a", "b" or "c".'],
  ['{"name":"answer","arguments":{"text":"It is 4.", "sure":true}}', "It is 4."],
])("an answer that no schema held, %j, is still plain text", async (written, text) => {
  for (const chunks of splits(written)) expect(await play({ chunks })).toMatchObject({ text, shown: text, calls: [] });
});

test("an answer that comes with a call waits for its result", async () => {
  expect(await play({ chunks: [`${CALL}\n${answer("Done.")}`] })).toMatchObject({
    text: "",
    calls: [["read", { path: "a" }]],
  });
});

test("any answer comes through", () =>
  fc.assert(
    fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
      expect((await play({ chunks: [...answer(`A${text}`)] })).text).toBe(`A${text}`);
    }),
    { seed: 5 },
  ));

test("a call that was cut off is no call", async () => {
  expect(await play({ chunks: [CALL.slice(0, -3)], stop: "length" })).toMatchObject({
    calls: [],
    text: "",
    slip: { kind: "cut_off" },
  });
});

test("a request's own format is kept", async () => {
  const { sent, text } = await play({ chunks: [CALL] }, SMALL, { tools: [], format: { type: "object" } });
  expect([sent.format, text]).toEqual([{ type: "object" }, CALL]);
});
