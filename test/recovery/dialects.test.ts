import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { recover, splits } from "./play.js";

const F = "```";
const ARGS = '{"path":"a/b.go"}';
const CALL = `{"name":"read","arguments":${ARGS}}`;
const READ = ["read", { path: "a/b.go" }];
const xml = (name, values) =>
  `<tool_call>\n<function=${name}>\n${Object.entries(values)
    .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
    .join("")}</function>\n</tool_call>`;
const dsml = (bar) =>
  `<${bar}DSML${bar}invoke name="read">\n<${bar}DSML${bar}parameter name="path" string="true">a/b.go</${bar}DSML${bar}parameter>\n</${bar}DSML${bar}invoke>`;

async function expectAtEverySplit(written, calls, text = "") {
  for (const chunks of splits(written)) {
    const reply = await recover({ chunks });
    expect([reply.calls, reply.text, reply.shown.trim(), reply.slip]).toEqual([calls, text, text.trim(), undefined]);
  }
}

const MARKED = {
  Hermes: `<tool_call>\n${CALL}\n</tool_call>`,
  "Hermes, a list": `<tool_call>[\n${CALL}\n]</tool_call>`,
  "Hermes, unclosed": `<tool_call>${CALL}`,
  "Hermes, a brace short": `<tool_call>${CALL.slice(0, -1)}</tool_call>`,
  "Hermes, a brace too many": `<tool_call>${CALL}}</tool_call>`,
  "Hermes, fenced": `<tool_call>\n${F}json\n${CALL}\n${F}\n</tool_call>`,
  "Hermes, Python's quotes": `<tool_call>${CALL.replaceAll('"', "'")}</tool_call>`,
  "Hermes, arguments as a string": `<tool_call>${JSON.stringify({ name: "read", arguments: ARGS })}</tool_call>`,
  "Hermes, arguments beside the name": '<tool_call>{"name":"read","path":"a/b.go"}</tool_call>',
  "Hermes, a stray key and token": `<tool_call>{"index":0,"name":"read","params":${ARGS}}</tool_call><|endoftext|>`,
  "Qwen XML, CRLF": xml("read", { path: "a/b.go" }).replaceAll("\n", "\r\n"),
  "Qwen XML, attributes": '<function name="read">\n<parameter name="path">a/b.go</parameter>\n</function>',
  "DeepSeek, ASCII bars": `<|tool▁calls▁begin|><|tool▁call▁begin|>read<|tool▁sep|>${ARGS}<|tool▁call▁end|><|end▁of▁sentence|>`,
  "Gemma, round brackets": '<|tool_call>call:read(path="a/b.go")<tool_call|>',
  "Qwen XML": xml("read", { path: "a/b.go" }),
  "Qwen XML, no opening tag": xml("read", { path: "a/b.go" }).slice(12),
  "Qwen XML, unclosed parameter": "<function=read>\n<parameter=path>\na/b.go\n</function>",
  "Llama JSON": `<|python_tag|>{"type":"function","name":"read","parameters":${ARGS}}<|eom_id|>`,
  "Llama function tag": `<function=read>${ARGS}</function>`,
  Mistral: `[TOOL_CALLS]read[ARGS]${ARGS}`,
  "Mistral, no ARGS": `[TOOL_CALLS]read${ARGS}`,
  "older Mistral": `[TOOL_CALLS] [${CALL}]`,
  Harmony: `<|channel|>commentary to=functions.read <|constrain|>json<|message|>${ARGS}<|call|>`,
  "Harmony, recipient first": `<|start|>assistant to=functions.read<|channel|>commentary <|constrain|>json<|message|>${ARGS}`,
  "Harmony, analysis channel": `<|channel|>analysis to=functions.read code<|message|>${ARGS}`,
  "DeepSeek V3.1": `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>${ARGS}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  "DeepSeek V3": `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n${F}json\n${ARGS}\n${F}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  DSML: `<｜DSML｜tool_calls>\n${dsml("｜")}\n</｜DSML｜tool_calls>`,
  "DSML, doubled bars": dsml("｜｜"),
  "DSML, ASCII bars": dsml("|"),
  "DSML, double lines": dsml("‖"),
  MiniMax:
    '<minimax:tool_call>\n<invoke name="read">\n<parameter name="path">a/b.go</parameter>\n</invoke>\n</minimax:tool_call>',
  Kimi: `<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>${ARGS}<|tool_call_end|><|tool_calls_section_end|>`,
  GLM: "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a/b.go</arg_value>\n</tool_call>",
  "GLM, no value tag": "<tool_call>read<arg_key>path</arg_key>a/b.go</arg_value></tool_call>",
  "GLM, no key tag": "<tool_call>readpath</arg_key><arg_value>a/b.go</arg_value></tool_call>",
  Gemma: '<|tool_call>call:read{path:<|"|>a/b.go<|"|>}<tool_call|>',
  "Gemma, plain quotes": "<|tool_call>call:read{path='a/b.go'}<tool_call|>",
  "Gemma, backticks": "<|tool_call>call:read{path:`a/b.go`}<tool_call|>",
  FunctionGemma: "<start_function_call>call:read{path:<escape>a/b.go<escape>}<end_function_call>",
  LFM2: '<|tool_call_start|>[read(path="a/b.go")]<|tool_call_end|>',
  OLMo: '<function_calls>read(path="a/b.go")</function_calls>',
  Cohere: `<|START_ACTION|>[{"tool_call_id":"0","tool_name":"read","parameters":${ARGS}}]<|END_ACTION|>`,
};

describe.each(Object.entries(MARKED))("%s", (_, written) => {
  test("alone", () => expectAtEverySplit(written, [READ]));
  test("after prose", async () => {
    for (const gap of ["\n", " "]) {
      const { calls, shown } = await recover({ chunks: [...`Looking at \`b.go\`.${gap}${written}`] });
      expect([calls, shown.trim()]).toEqual([[READ], "Looking at `b.go`."]);
    }
  });
  test("quoted in a fence", async () => {
    const quoted = `It goes:\n~~~\n${written}\n~~~\nThat is all.`;
    expect(await recover({ chunks: [...quoted] })).toMatchObject({ calls: [], shown: quoted, text: quoted });
  });
  test("cut off anywhere", async () => {
    for (let end = 1; end <= written.length; end++) {
      const { calls, slip } = await recover({ chunks: [written.slice(0, end)], stop: "length" });
      for (const call of calls) expect(call).toEqual(READ);
      expect(slip?.kind).toBe("cut_off");
    }
  });
});

test.each([
  CALL,
  `[${CALL}]`,
  `${F}json\n${CALL}\n${F}\n`,
  '[read(path="a/b.go")]',
  `{"name":"read_file","parameters":${ARGS}}`,
  `${F}xml\n${MARKED["Qwen XML"]}\n${F}`,
])("a reply that is only %j", (written) => expectAtEverySplit(written, [READ]));

const LS = ["bash", { command: "ls" }];
const write = (content) => [["write", { path: "x", content }]];
test.each([
  [`${MARKED.Hermes}\n${xml("bash", { command: "ls" })}`, [READ, LS]],
  ['[read(path="a/b.go"), bash(command="ls")]', [READ, LS]],
  ['<function_calls>read(path="a/b.go")\nbash(command="ls")</function_calls>', [READ, LS]],
  [`${MARKED.Mistral}[TOOL_CALLS]bash[ARGS]{"command":"ls"}`, [READ, LS]],
  [`${MARKED.Hermes}\n${MARKED.Hermes}`, [READ]],
  [`${MARKED.Hermes}\n<tool_response>made up</tool_response>\nSo it is.`, [READ]],
  [`${MARKED.Gemma}<|tool_response>`, [READ]],
  ['<tool_call>{"name":"jobs"}</tool_call>', [["jobs", {}]]],
  [
    "<tool_call>write<arg_key>path</arg_key><arg_value>x</arg_value>content</arg_key><arg_value>y</arg_value></tool_call>",
    write("y"),
  ],
  ["<tool_call>jobs</tool_call>", [["jobs", {}]]],
  ["<function=write>\n<parameter=path> x\n<parameter=content> two words", write("two words")],
  ["<|tool_call>call:read{offset:5,path='a'}<tool_call|>", [["read", { offset: 5, path: "a" }]]],
  ['<|tool_call>call:jobs{env:{Build Step:<|"|>a\\n<|"|>}}<tool_call|>', [["jobs", { env: { "Build Step": "a\\n" } }]]],
  [xml("read", { path: "7", limit: "7" }), [["read", { path: "7", limit: 7 }]]],
  [
    '<tool_call>{"name":"write","arguments":{"path":"x","content":"say("hi")\n\\d"}}</tool_call>',
    write('say("hi")\n\\d'),
  ],
  ['<tool_call>{"name":"teleport","arguments":{}}</tool_call>', [["teleport", {}]]],
])("reads %j", (written, calls) => expectAtEverySplit(written, calls));

test.each([
  "    n += 1",
  "8080",
  '{"port":8080}',
  "null",
  "a < b && <Row id=1/>",
  "a\r\nb\n",
  "",
  "x</parameter> y </function> z",
  "</think>",
  `Call it so:\n${xml("bash", { command: "touch x" })}\n`,
  MARKED.Hermes,
])("keeps the value %j byte for byte", async (content) => {
  await expectAtEverySplit(xml("write", { path: "x", content }), write(content));
  await expectAtEverySplit(
    `<tool_call>write<arg_key>path</arg_key><arg_value>x</arg_value><arg_key>content</arg_key><arg_value>${content}</arg_value></tool_call>`,
    write(content),
  );
});

test.each([
  "Let me check the syntax:",
  "Reading the example:",
  "I could not find it, so:",
  "Now the examples folder:",
  "There is a syntax error:",
  "I would like to see it first:",
  "Let me see what it says:",
  "That would be odd, so let me look:",
])("a call after %j runs", (lead) => expectAtEverySplit(`${lead}\n${MARKED.Hermes}`, [READ], lead));

test("a remark between two calls makes neither an example", () =>
  expectAtEverySplit(
    `It could be this.\n${MARKED.Hermes}\nOr not.\n${xml("bash", { command: "ls" })}`,
    [READ, LS],
    "It could be this.\n\nOr not.",
  ));

test.each(["\n", " ", ""])("prose on both sides of a call is kept, with %j between", (gap) =>
  expectAtEverySplit(`First.${gap}${MARKED.Hermes}${gap}Then.`, [READ], `First.${gap}${gap}Then.`),
);

test.each([CALL, `\n${F}json\n${CALL}\n${F}`, '[read(path="a/b.go")]', `${F}xml\n${MARKED.Hermes}\n${F}`])(
  "%j runs when it is announced and ends the reply",
  (written) => expectAtEverySplit(`I'll read it.\n${written}`, [READ], "I'll read it."),
);

test.each([
  `${F}json\n{"name":"shop","version":"1.0.0"}\n${F}`,
  '{"name":"read","license":"MIT"}',
  '{"name":"shop","arguments":{}}',
  `{"name":"read","description":"Reads","parameters":${ARGS}}`,
  `${CALL} is what a call looks like.`,
  `${F}json\n${CALL}\n${F}\nThat is the format.`,
  `I won't send ${CALL} unasked.`,
  `I saw <tool_call>${CALL}</tool_call> in the log.`,
  `Qwen writes \`<tool_call>${CALL}</tool_call>\``,
  `Qwen writes \`${MARKED["Qwen XML"]}\` for that.`,
  `The log has:\n> <tool_call>${CALL}</tool_call>`,
  `For example:\n${MARKED.Hermes}`,
  `1. Write\n   ${F}\n   ${MARKED.Mistral}\n   ${F}`,
  'A script might do:\nbash(command="ls")\nand exit.',
  "Qwen opens each call with <tool_call> and then a function tag.",
  "<tool_call> is the tag that opens one.",
  "It ends its thought with </think> and gets a <tool_response> back.",
  `The README contains this:\n\n${MARKED.Hermes}\n\nI did not run it.`,
  `Here is an example.\n\n${MARKED.Hermes}\n\nIt reads a file.`,
  `Using that syntax, a model would write:\n${MARKED.Hermes}`,
  `I'll show the format:\n${MARKED.Hermes}`,
  `Do not send <tool_call>${CALL}</tool_call>`,
  `In Markdown:\n\n    <tool_call>${CALL}</tool_call>\n\nSee?`,
  `<pre>\n${MARKED.Hermes}\n</pre>`,
  `${MARKED.Hermes}\nis how Qwen does it.`,
  `${F}py\ns = "${F}"\n${MARKED.Hermes}\n${F}\nDone.`,
  `${F}md\n${F}xml\n${MARKED.Hermes}\n${F}\n${F}\nDone.`,
  `It is sent as JSON.\n${F}json\n${CALL}\n${F}`,
  `I'll run this if you agree:\n${F}json\n${CALL}\n${F}`,
  `Let me write one out.\n${F}json\n${CALL}\n${F}\nThat is all.`,
  `I'll use this manifest:\n${F}json\n{"name":"read","license":"MIT"}\n${F}`,
  `Let me write one out.\n${F}json\n{"name":"read","arguments":{...}}\n${F}\nThat is all.`,
  'Thoughts end with "</think>", so strip that (</think>) first.',
  "<tools>\n<tool>saw</tool>\n</tools>",
  "[a link](x.md), a < b, and ~~ticks`",
])("leaves %j as text", (written) => expectAtEverySplit(written, [], written));

test.each([
  ["<think>Hm.</think>\n\nIt is 4.", [], "It is 4."],
  ["Perhaps the sign.</think>It is 4.", [], "It is 4."],
  [`Perhaps\n${MARKED.Hermes}\nNo need.\n</think>\nIt is 4.`, [], "It is 4."],
  [`<think>${MARKED.Hermes} No need.</think>It is 4.`, [], "It is 4."],
  [`<|start|>assistant<|channel|>analysis<|message|>Hm.<|end|>${MARKED.Harmony}`, [READ], ""],
  [`<|channel|>commentary<|message|>Looking.<|end|><|start|>assistant${MARKED.Harmony}`, [READ], "Looking."],
  ["<|channel|>final<|message|>It is 4.<|return|>", [], "It is 4."],
  ["<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>It is 4.<|END_RESPONSE|>", [], "It is 4."],
  [`<think>Look first.\n${MARKED.Hermes}`, [READ], ""],
  [`<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant${MARKED.Harmony}`, [READ], ""],
  ["<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>It is 4.", [], "It is 4."],
])("tells reasoning from the reply in %j", (written, calls, text) => expectAtEverySplit(written, calls, text));

test.each([
  ['<tool_call>{"name":"bash","arguments":{"command":"rm -r build/tm', "unreadable"],
  ['{"name":"bash","arguments":{"command":"rm -r build/tm', "unreadable"],
  ["<tool_call>", "unreadable"],
  [`<tool_call>\n<name>read</name>\n<arguments>${ARGS}</arguments>\n</tool_call>`, "unreadable"],
  ["<|channel|>commentary to=functions.apply_patch<|message|>*** Begin Patch\n*** End Patch<|call|>", "unreadable"],
  ["<tool_response>All pass</tool_response>", "invented_result"],
])("hides %j and marks the slip", async (written, kind) => {
  for (const chunks of splits(written))
    expect(await recover({ chunks })).toMatchObject({ calls: [], shown: "", text: "", slip: { kind } });
});

const seeded = { seed: 5, numRuns: 400 };
const PARTS = [
  "<tool_call>",
  "</tool_call>",
  CALL,
  "\n",
  " ",
  "`",
  F,
  "~~~",
  "<",
  "[",
  "{",
  '"',
  "word.",
  "Let me look.",
  "<function=read>",
  "<parameter=path>",
  "</function>",
  "</think>",
  "<think>",
  "> ",
  "<tool_response>",
];

test("any content survives a JSON call", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(fc.constantFrom(...PARTS), fc.string({ unit: "binary" }))), async (parts) => {
      const content = parts.join("");
      const { calls } = await recover({
        chunks: [`<tool_call>${JSON.stringify({ name: "write", arguments: { content, path: "x" } })}</tool_call>`],
      });
      expect(calls).toEqual(write(content));
    }),
    seeded,
  ));

test("how a text is split changes nothing, and the screen shows what is stored", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...PARTS), { maxLength: 14, size: "max" }), async (parts) => {
      const whole = await recover({ chunks: [parts.join("")] });
      const split = await recover({ chunks: [...parts.join("")] });
      expect([split.message, split.slip, split.shown.trim()]).toEqual([whole.message, whole.slip, whole.text.trim()]);
    }),
    { ...seeded, numRuns: 2000 },
  ));

test("prose is passed on as it arrives", async () => {
  const chunks = ["If a", " < b, see", " [docs](x)", "\n```js\n", "<tool_call>{", "\n```\n", "Done."];
  expect((await recover({ chunks })).deltas).toEqual(chunks);
});

test("a call in the reasoning is stored with it, and not shown", async () => {
  const written = 'Look first.\n<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>';
  for (const thoughts of splits(written)) {
    const { thought, calls, message } = await recover({ thoughts });
    expect([thought.trim(), calls, message.reasoning]).toEqual(["Look first.", [["read", { path: "a" }]], written]);
  }
  const { thought, calls } = await recover({ thoughts: [`${written}\nNo need.`], chunks: ["It is 4."] });
  expect([thought, calls]).toEqual([expect.stringMatching(/^Look first\.\s+No need\.$/), []]);
});
