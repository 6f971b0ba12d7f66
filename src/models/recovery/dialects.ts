import { isJsonObject, type Json, type JsonObject } from "../../core/json.js";
import { matchAt, type Parsed, parseLiteral, readLiteral } from "./literal.js";
import { type TaggedReader, taggedReader } from "./tagged.js";

export interface WrittenCall {
  name: string;
  arguments: JsonObject;
}

interface Head {
  name?: string;
  /** A token before it says that this is a call. */
  isMarked: boolean;
}

type Body = (text: string, at: number, head: Head, names: readonly string[]) => Parsed<WrittenCall[]> | undefined;

interface Dialect {
  /** What a call starts with, once the tokens that wrap it are skipped. */
  head: RegExp;
  body: Body;
}

const NAME = "(?<name>[A-Za-z_][\\w.-]{0,79})";
const KEY = "(?<key>[\\w.-]{1,64})";
const DSML = "(?:[|｜‖]{1,2}DSML[|｜‖]{1,2} ?)";
const FUNCTION = "<function(?:=| name=)";
const PARAMETER = "<parameter(?:=| name=)";
const SEPARATOR = "<[|｜]tool▁sep[|｜]>";
const DSML_STARTS = ["|", "||", "｜", "｜｜", "‖", "‖‖"].map((bars) => `<${bars}DSML`);

const WRAPPERS = [
  "<tool_call>",
  "<tool_calls>",
  "<tools>",
  "<function_call>",
  "<function_calls>",
  "<minimax:tool_call>",
  "<seed:tool_call>",
  "<start_function_call>",
  "<|python_tag|>",
  "<|tool_call>",
  "<|tool_call|>",
  "<|tool_call_start|>",
  "<|tool_call_begin|>",
  "<|tool_calls_section_begin|>",
  "<|START_ACTION|>",
  ...["|", "｜"].flatMap((bar) => [`<${bar}tool▁calls▁begin${bar}>`, `<${bar}tool▁call▁begin${bar}>`]),
  "[TOOL_CALLS]",
];

/** Everything that a call can start with in the middle of a text. */
export const CALL_MARKERS = [
  ...WRAPPERS,
  ...DSML_STARTS,
  "<function=",
  "<function name=",
  "<invoke name=",
  "<|channel|>",
  "<|start|>",
];

const sticky = (source: string): RegExp => new RegExp(source, "y");
const ANY_WRAPPER = WRAPPERS.map((wrapper) => wrapper.replace(/[|[\]]/g, "\\$&")).join("|");
const OPENING = sticky(`(?:\\s*(?:${ANY_WRAPPER}|<${DSML}(?:tool|function)_calls>)){0,4}\\s*`);
const CLOSER = `</${DSML}?[\\w:]*(?:calls?|function|invoke|tools)>|<[|｜][\\w▁]*(?:end|call|_id|END_ACTION|endoftext|sentence)[|｜]>|<tool_call\\|>|<end_function_call>|</s>`;
/** A fence counts as a closer only where it cannot be the start of a block of code. */
const CLOSING = sticky(`(?:\\s*(?:${CLOSER}|[\\]},;]|\`\`\`(?=\\s*(?:<|$)))){0,12}`);

const qwenTags = taggedReader({
  call: `${FUNCTION}"?[\\w.-]{1,80}"?>(?=\\s*(?:${PARAMETER}|\\{))`,
  callEnd: "</function>",
  parameter: `${PARAMETER}"?${KEY}"?>`,
  parameterEnd: "</parameter>",
  padded: true,
});
const invokeTags = taggedReader({
  call: `<${DSML}?invoke name=`,
  callEnd: `</${DSML}?invoke>`,
  parameter: `<${DSML}?parameter name="${KEY}"[^>]{0,40}>`,
  parameterEnd: `</${DSML}?parameter>`,
});
const glmTags = taggedReader({
  call: "<tool_call>(?=\\s*[\\w{])",
  callEnd: "</tool_call>",
  parameter: `(?:<arg_key>)?${KEY}</arg_key>(?:\\s*<arg_value>)?`,
  parameterEnd: "</arg_value>",
});

function named(read: (text: string, at: number) => Parsed<Json> | undefined): Body {
  return (text, at, { name = "" }) => {
    const { value, end = at } = read(text, at) ?? {};
    return isJsonObject(value) ? { value: [{ name, arguments: value }], end } : undefined;
  };
}

/** With its first `<arg_key>` missing, the name and the key run together. */
function runTogether(read: TaggedReader): Body {
  return (text, at, { name: both = "", isMarked }, names) => {
    const [name] = names.filter((known) => both.startsWith(known)).sort((a, b) => b.length - a.length);
    return name ? named(() => read(text, at, both.slice(name.length)))(text, at, { name, isMarked }, names) : undefined;
  };
}

const envelopes: Body = (text, at, { isMarked }) => {
  const parsed = readLiteral(text, at);
  const value = parsed && callsIn(parsed.value, isMarked);
  return parsed && value && { value, end: parsed.end };
};

const DIALECTS: Record<string, Dialect> = {
  "Qwen XML": { head: sticky(`${FUNCTION}"?${NAME}"?>(?=\\s*(?:${PARAMETER}|</function>))`), body: named(qwenTags) },
  "Llama function tag": { head: sticky(`<function=${NAME}>?\\s*(?=\\{)`), body: named(readLiteral) },
  "DeepSeek DSML, MiniMax": { head: sticky(`<${DSML}?invoke name="${NAME}">(?=\\s*<)`), body: named(invokeTags) },
  Harmony: {
    head: sticky(`(?:<\\|start\\|>assistant ?)?(?:<\\|channel\\|>\\w+ ?)?to=${NAME}[^{\\n]{0,80}(?=\\s*\\{)`),
    body: named(readLiteral),
  },
  "DeepSeek V3, Cogito": { head: sticky(`function${SEPARATOR}${NAME}\\s*\`\`\`(?:json)?`), body: named(readLiteral) },
  "DeepSeek V3.1": { head: sticky(`${NAME}${SEPARATOR}`), body: named(readLiteral) },
  Kimi: { head: sticky(`${NAME}:\\d+\\s*<\\|tool_call_argument_begin\\|>`), body: named(readLiteral) },
  Gemma: { head: sticky(`call:${NAME}(?=[{(])`), body: named(readLiteral) },
  Mistral: { head: sticky(`${NAME}(?:\\[CALL_ID\\]\\w+)?(?: ?\\[ARGS\\])?\\s*(?=\\{)`), body: named(readLiteral) },
  GLM: { head: sticky(`${NAME}(?=\\s*(?:<arg_key>|</tool_call>))`), body: named(glmTags) },
  "GLM, first tag missing": { head: sticky(`${NAME}</arg_key>(?:\\s*<arg_value>)?`), body: runTogether(glmTags) },
  "Llama 3.2, LFM2, OLMo": {
    head: sticky(`(?:\\[\\s*)?${NAME}(?=\\(\\s*(?:\\)|\\w+\\s*=))`),
    body: named(readLiteral),
  },
  "Hermes, Llama JSON, older Mistral, Cohere": {
    head: /(?:```(?:json)?\s*)?(?=(?:\[\s*)?\{)/y,
    body: envelopes,
  },
};

const NAME_KEYS = ["name", "tool_name", "tool", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "params", "args", "input", "tool_input"];
const ENVELOPE_KEYS = [...NAME_KEYS, ...ARGUMENT_KEYS, "type", "id", "tool_call_id"];

export const UNMARKED_LOOKAHEAD = 40;
/** How a reply starts when all of it may be calls, with no marker to say so. */
export const UNMARKED_START = new RegExp(
  `^(?:\`{3}\\w*\\s*)?(?:(?:\\[\\s*)?\\{\\s*["']?(?:${ENVELOPE_KEYS.join("|")}|tool_calls)\\b|\\[\\s*[\\w.-]+\\(|<(?:tool_call>|function=))`,
);

/** The calls that a JSON value spells out. With no marker, any other key makes it data: a manifest, say. */
export function callsIn(value: Json, isMarked = false): WrittenCall[] | undefined {
  if (Array.isArray(value)) {
    const each = value.map((item) => callsIn(item, isMarked));
    return each.length > 0 && each.every((calls) => calls !== undefined) ? each.flat() : undefined;
  }
  if (!isJsonObject(value)) return undefined;
  const inner = isJsonObject(value.function) ? value.function : value.tool_calls;
  if (inner) return callsIn(inner, isMarked);
  const [name] = NAME_KEYS.flatMap((key) => value[key] ?? []);
  const given = ARGUMENT_KEYS.map((key) => value[key]).find((found) => found !== undefined);
  const others = Object.entries(value).filter(([key]) => !ENVELOPE_KEYS.includes(key));
  // Under a marker the arguments may stand beside the name, or be left out. A tool's definition is still no call.
  const isCall = isMarked ? !(value.description && value.parameters) : others.length === 0;
  const written = given ?? (isMarked ? Object.fromEntries(others) : undefined);
  const input = typeof written === "string" ? parseLiteral(written) : written;
  return typeof name === "string" && isCall && isJsonObject(input) ? [{ name, arguments: input }] : undefined;
}

function headAt(text: string, start: number): { body: Body; at: number; head: Head } | undefined {
  const opening = matchAt(OPENING, text, start)?.[0] ?? "";
  const at = start + opening.length;
  const isMarked = opening.trim() !== "";
  for (const { head, body } of Object.values(DIALECTS)) {
    const match = matchAt(head, text, at);
    if (match) return { body, at: at + match[0].length, head: { name: match.groups?.name, isMarked } };
  }
  return undefined;
}

/** Whether a call, readable or not, starts here. */
export function opensCall(text: string, at: number): boolean {
  return headAt(text, at) !== undefined;
}

export function startsWithMarker(text: string, at: number): boolean {
  return CALL_MARKERS.some((marker) => text.startsWith(marker, at));
}

/** The calls that follow one another from here, with the tokens around them. */
export function readCalls(text: string, start: number, names: readonly string[]): Parsed<WrittenCall[]> | undefined {
  const calls: WrittenCall[] = [];
  let end = start;
  for (let found = headAt(text, end); found; found = headAt(text, end)) {
    const parsed = found.body(text, found.at, found.head, names);
    if (!parsed) break;
    for (const call of parsed.value) calls.push(call);
    const closing = matchAt(CLOSING, text, parsed.end)?.[0] ?? "";
    end = parsed.end + closing.length;
    // Past a closing tag, only a marker starts another call.
    if (closing.includes(">") && !startsWithMarker(text, end + (matchAt(/\s*/y, text, end)?.[0].length ?? 0))) break;
  }
  return calls.length > 0 ? { value: calls, end } : undefined;
}
