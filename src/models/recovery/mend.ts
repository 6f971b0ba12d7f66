import type { ToolCall } from "../../core/messages.js";
import type { Reply } from "../../core/model.js";
import type { WrittenCall } from "./dialects.js";
import { startOfText } from "./prose.js";
import type { Repairer } from "./repair.js";
import { type Findings, findCalls } from "./written-calls.js";

export interface Reading extends Findings {
  /** Reasoning that came as text. */
  thought: string;
}

/** The reply with proper calls and no markup, or with a slip where that could not be done. */
export function mend(reply: Reply, reading: Reading, tools: Repairer, mayCall: boolean): Reply {
  const { message } = reply;
  const isCut = reply.stop === "length";
  const repairs = new Set(reply.repairs);
  const reasoning = (message.reasoning ?? "") + reading.thought;
  const text = reading.prose === message.text ? message.text : reading.prose.trim();
  if (reading.thought) repairs.add("reasoning_in_text");

  let made = isCut ? withLastCut(message.calls) : message.calls;
  if (made.length > 0) {
    if (reading.calls.length > 0) repairs.add("duplicate_call");
  } else if (reading.calls.length > 0) {
    made = asCalls(reading.calls.slice(0, isCut && reading.trailing.length > 0 ? -1 : undefined));
    if (made.length > 0) repairs.add("text_call");
  } else if (!text.trim() && !isCut && !reading.fault) {
    made = asCalls(findCalls(reasoning, startOfText(), tools).trailing);
    if (made.length > 0) repairs.add("call_in_reasoning");
  }

  const calls = mayCall ? made.flatMap((call) => (isCut && call.malformed ? call : tools.repair(call, repairs))) : [];
  const mended: Reply = { ...reply, message: { ...message, text, calls } };
  if (reasoning) mended.message.reasoning = reasoning;
  // What a protocol kept for replay still holds the markup.
  if (text !== message.text || calls.length !== message.calls.length) delete mended.message.replay;
  if (calls.length > 0 && reading.fault === "invented_result") repairs.add("invented_result");
  if (repairs.size > 0) mended.repairs = [...repairs];

  if (!mayCall && (made.length > 0 || reading.fault)) {
    return { ...mended, message: { ...mended.message, text: "" }, slip: { kind: "no_tools" } };
  }
  const fault = calls.length > 0 && reading.fault === "invented_result" ? undefined : reading.fault;
  if (isCut && (fault || calls.length === 0 || message.calls.length > 0)) mended.slip ??= { kind: "cut_off" };
  else if (fault && message.calls.length === 0) mended.slip ??= { kind: fault };
  return mended;
}

/** Some servers close the JSON of a call that was cut off, so the last one is never trusted. */
function withLastCut(calls: ToolCall[]): ToolCall[] {
  const last = calls.at(-1);
  if (!last) return calls;
  return [...calls.slice(0, -1), { ...last, arguments: {}, malformed: last.malformed || JSON.stringify(last.arguments) }];
}

/** A call that is written twice in a row runs once. */
export function asCalls(written: readonly WrittenCall[]): ToolCall[] {
  const spelled = written.map((call) => JSON.stringify(call));
  return written.filter((_, index) => spelled[index] !== spelled[index - 1]).map((call) => ({ id: "", ...call }));
}
