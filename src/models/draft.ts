import { isJsonObject, type Json } from "../core/json.js";
import type { AssistantMessage, ToolCall } from "../core/messages.js";
import type { ModelEvent, Reply, Usage } from "../core/model.js";
import { drafting } from "./drafting.js";

/** Room for 128,000 tokens, which is the most that a model writes, and little enough to hold. */
const MAX_CHARACTERS = 1_600_000;
/** Pieces and calls take memory of their own, however short they are. */
const COST_OF_PIECE = 8;
const COST_OF_CALL = 4096;
/** Whatever walks a value by recursion, `JSON.stringify` included, fails on one that is nested without end. */
const MAX_DEPTH = 64;
const TOO_DEEP = `(arguments nested more than ${MAX_DEPTH} deep)`;
/** A call that only reads is short, and a long one would be parsed again at each of its braces. */
const LONGEST_EARLY_CALL = 1000;

export interface DraftCall {
  id: string;
  name: string;
  /** JSON text, which may still be growing. */
  arguments: string;
}

/** A reply as it streams in. */
export interface Draft {
  readonly calls: readonly DraftCall[];
  /** The stream seems endless. The adapter must stop reading, and the reply ends with `length`. */
  readonly isFull: boolean;
  /** The event for a piece of text, or none if the piece is empty. */
  write(channel: "text" | "reasoning", piece: unknown): ModelEvent[];
  startCall(id: unknown, name: unknown): DraftCall;
  /** Takes a fragment of JSON text, or the whole value from a server that has parsed it. */
  addArguments(call: DraftCall, piece: unknown): ModelEvent[];
  /** Counts what the adapter holds on to by itself. */
  charge(characters: number): void;
  finish(stop: Reply["stop"], usage?: Partial<Usage>, replay?: { owner: string; data: Json }): ModelEvent;
}

export function startDraft(): Draft {
  const written = { text: "", reasoning: "" };
  const calls: DraftCall[] = [];
  let room = MAX_CHARACTERS;
  const charge = (characters: number): void => {
    room -= characters + COST_OF_PIECE;
  };
  return {
    calls,
    charge,
    get isFull() {
      return room <= 0;
    },
    write(channel, piece) {
      if (typeof piece !== "string" || !piece) return [];
      written[channel] += piece;
      charge(piece.length);
      return [{ type: "delta", channel, text: piece }];
    },
    startCall(id, name) {
      const call = { id: String(id ?? ""), name: String(name ?? ""), arguments: "" };
      calls.push(call);
      charge(COST_OF_CALL + call.id.length + call.name.length);
      return call;
    },
    addArguments(call, piece) {
      if (piece === undefined || piece === null || piece === "") return [];
      const text = typeof piece === "string" ? piece : isTooDeep(piece) ? TOO_DEEP : JSON.stringify(piece);
      call.arguments += text;
      charge(text.length);
      const whole = call.arguments.length <= LONGEST_EARLY_CALL && text.trimEnd().endsWith("}") && toCall(call, true);
      if (whole && !whole.malformed) return [{ type: "drafted", call: whole }];
      return typeof piece === "string" ? drafting(call.arguments, text.length, call.name) : [];
    },
    finish(reported, usage = {}, replay) {
      const stop = room <= 0 ? "length" : reported;
      const made = calls.map((call) => toCall(call, stop === "length" && call === calls.at(-1)));
      const message: AssistantMessage = { role: "assistant", text: written.text, calls: made };
      if (written.reasoning) message.reasoning = written.reasoning;
      if (replay) message.replay = replay;
      const counts = Object.entries(usage).filter(([, amount]) => Number.isFinite(amount));
      return {
        type: "reply",
        reply: { message, stop, usage: { inputTokens: 0, outputTokens: 0, ...Object.fromEntries(counts) } },
      };
    },
  };
}

function toCall({ id, name, arguments: text }: DraftCall, mayBeCut: boolean): ToolCall {
  // A tool without parameters is called with no text at all.
  if (!text.trim() && !mayBeCut) return { id, name, arguments: {} };
  try {
    const value: unknown = JSON.parse(text);
    if (isTooDeep(value)) return { id, name, arguments: {}, malformed: TOO_DEEP };
    if (isJsonObject(value)) return { id, name, arguments: value };
  } catch {
    // The recovery layer may be able to repair it.
  }
  return { id, name, arguments: {}, malformed: text || "{" };
}

export function isTooDeep(value: unknown, depth = 1): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > MAX_DEPTH || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
