import type { Message } from "../../core/messages.js";
import { headAndTail } from "../../core/text.js";
import { charactersFor, estimateMessages } from "../../core/tokens.js";

const DROPPED = "[Old output, dropped to save room. Repeat the call if you need it.]";
const SHORTEST_CUT = 300;

/** Signed reasoning is bound to everything before it, so none survives a rewritten history. */
export function withoutReasoning(message: Message): Message {
  return message.role === "assistant" ? { role: "assistant", text: message.text, calls: message.calls } : message;
}

/** Where the latest whole exchanges that fit `tokens` begin. Never between a call and its result. */
export function recentStart(messages: readonly Message[], tokens: number): number {
  let start: number | undefined;
  let total = 0;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as Message;
    total += estimateMessages([message]);
    if (total > tokens && start !== undefined) break;
    if (message.role !== "tool") start = index;
  }
  return start ?? 0;
}

export function dropOldOutput(messages: readonly Message[], keptTokens: number): Message[] {
  const start = recentStart(messages, keptTokens);
  return messages.map((message, index) => {
    const isOld = index < start && message.role === "tool" && (message.text.length > SHORTEST_CUT || message.images);
    return isOld ? { ...message, text: DROPPED, images: undefined } : message;
  });
}

/** Cuts the latest exchange, when it alone is too large. What the user said is never cut. */
export function cutToFit(messages: readonly Message[], tokens: number): Message[] {
  if (estimateMessages(messages) <= tokens) return [...messages];
  const share = Math.max(SHORTEST_CUT, charactersFor(tokens / messages.length));
  const cut = (text: string): string => headAndTail(text, share);
  return messages.map((message): Message => {
    if (message.role === "user") return message;
    if (message.role === "tool") return { ...message, text: cut(message.text) };
    const calls = message.calls.map((call) => {
      const entries = Object.entries(call.arguments).map(([key, value]) => [
        key,
        typeof value === "string" ? cut(value) : value,
      ]);
      return { ...call, arguments: Object.fromEntries(entries) };
    });
    return { ...message, text: cut(message.text), calls };
  });
}
