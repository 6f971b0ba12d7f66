import { Template } from "@huggingface/jinja";
import { CinchError, messageOf } from "../core/errors.js";
import type { Message } from "../core/messages.js";
import type { ModelRequest, ThinkLevel } from "../core/model.js";
import type { Vocabulary } from "./binding.js";
import { type Form, turnsOf } from "./turns.js";

export interface Prompt {
  tokens: number[];
  /** The reply begins inside a thought. */
  opensThought: boolean;
}

/** A model's own Jinja template. What it can show is found by trying it. */
export interface ChatTemplate {
  takesTools: boolean;
  thinks: boolean;
  prompt(request: ModelRequest): Prompt;
}

export const THOUGHT = { start: "<think>", end: "</think>" };
/** A noncharacter. The prompt is tokenized in pieces, which this separates. */
const BREAK = "\ufdd0";
const CONTROL_TOKEN = 3;

const QUESTION: Message = { role: "user", text: "question" };
const TOOLS = [
  {
    name: "probe_tool",
    description: "A tool.",
    parameters: { type: "object", properties: { key: { type: "string", description: "A key." } }, required: ["key"] },
  },
];

/** A question, a reply with so many calls, and their results. */
function exchange(count: number, ...after: Message[]): Partial<ModelRequest> {
  const calls = Array.from({ length: count }, (_, index) => ({
    id: `call0000${index}`,
    name: "probe_tool",
    arguments: { key: `probe_value${index}` },
  }));
  const results = calls.map(({ id, name }): Message => ({ role: "tool", callId: id, name, text: "probe_result" }));
  return { tools: TOOLS, messages: [QUESTION, { role: "assistant", text: "", calls }, ...results, ...after] };
}

export function chatTemplate(source: string, vocabulary: Vocabulary): ChatTemplate {
  const template = new Template(
    source
      // Today's date in the first lines would void every cache at midnight.
      .replace(/strftime_now\([^)]*\)/g, '"unknown"')
      // Unlike Python's Jinja, this one makes no string of an object.
      .replace(/\btool ?\| ?string\b/g, "tool | tojson"),
  );
  const { bos, bosString, eosString, shouldPrependBosToken } = vocabulary.tokens;
  const defuse = defuser(vocabulary);
  const inText = source.includes("<|tool_call|>") ? "list" : "tags";
  const form: Form = { system: "system", calls: "object", results: true, parallel: true, userAfterResult: true };
  let noTools: object = {};

  function render(request: ModelRequest): string {
    const { tools, think = "off" } = request;
    return template.render({
      messages: turnsOf(request, tools.length > 0 ? form : { ...form, calls: inText, results: false }, defuse),
      ...(tools.length > 0 ? { tools: defuse(tools.map((tool) => ({ type: "function", function: tool }))) } : noTools),
      add_generation_prompt: true,
      enable_thinking: think !== "off",
      thinking: think !== "off",
      reasoning_effort: think === "off" ? "low" : think,
      bos_token: bosString ?? "",
      eos_token: eosString ?? "",
    });
  }

  function tried(request: Partial<ModelRequest>): string {
    try {
      return render({ system: "probe_system", messages: [QUESTION], tools: [], ...request });
    } catch {
      return "";
    }
  }
  if (!tried({ system: "" })) noTools = { tools: [] };
  if (!tried({}).includes("probe_system")) form.system = "user";
  for (const calls of ["object", "json", inText] as const) {
    form.calls = calls;
    if (tried(exchange(1)).includes("probe_value0")) break;
  }
  form.results = tried(exchange(1)).includes("probe_result");
  form.parallel = tried(exchange(2)).includes("probe_value1");
  form.userAfterResult = tried(exchange(1, QUESTION)) !== "";
  const endsInThought = (text: string): boolean => text.trimEnd().endsWith(THOUGHT.start);
  const thinks = tried({ think: "high" }) !== tried({}) || endsInThought(tried({}));

  function withThought(text: string, think: ThinkLevel = "off"): string {
    if (endsInThought(text)) return think === "off" ? `${text}\n${THOUGHT.end}\n\n` : text;
    return think !== "off" && thinks && source.includes(THOUGHT.end) ? `${text}${THOUGHT.start}\n` : text;
  }

  return {
    takesTools: tried({ tools: TOOLS }).includes("probe_tool"),
    thinks,
    prompt(request) {
      let text: string;
      try {
        text = withThought(render(request), request.think);
      } catch (cause) {
        const what = request.tools.length > 0 ? "failed with these tools" : "failed";
        throw new CinchError("unsupported", `The model's chat template ${what}: ${messageOf(cause)}.`, {
          fix: request.tools.length > 0 ? "Use --tool-mode auto or constrained." : "Use another model, or a server.",
          cause,
        });
      }
      const tokens = text
        .split(BREAK)
        .flatMap((piece, index) => vocabulary.tokenize(piece, true, index > 0 ? "trimLeadingSpace" : undefined));
      const needsStart = shouldPrependBosToken && bos !== null && tokens[0] !== bos;
      return { tokens: needsStart ? [bos, ...tokens] : tokens, opensThought: endsInThought(text) };
    },
  };
}

/** Puts a break into each control token in a value's strings, so that a file which holds `<|im_end|>` cannot end a turn. */
function defuser({ fileInfo }: Vocabulary): <Value>(value: Value) => Value {
  const { tokens = [], token_type: kinds = [] } = fileInfo.metadata.tokenizer?.ggml ?? {};
  const controls = tokens.filter((token, id) => token && kinds[id] === CONTROL_TOKEN);
  const escaped = controls.map((token) => token.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const starts = new RegExp(`(?=${escaped.join("|") || "(?!)"}).`, "gsu");
  function defuse(value: unknown): unknown {
    if (typeof value === "string") return value.replace(starts, `$&${BREAK}`);
    if (Array.isArray(value)) return value.map(defuse);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [defuse(key), defuse(inner)]));
  }
  return <Value>(value: Value) => defuse(value) as Value;
}
