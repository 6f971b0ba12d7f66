import type { ToolCall } from "../../core/messages.js";
import type { ModelEvent } from "../../core/model.js";

const CHECK_EVERY = 500;
const KEPT = 6000;
const PROBE = 60;
/** How often a passage must come in a row, and how long the repeats must be together. */
const REPEATS = { inThinking: { times: 6, length: 1200 }, inCall: { times: 3, length: 400 } };
/** A reply may mean to repeat a call, as a test between edits, but not this often. */
const MOST_SAME_CALLS = 8;

/** Returns a function that takes each piece of a model's thinking, and says when it has run away. */
export function watchThinking(maxCharacters: number): (chunk: string) => boolean {
  let tail = "";
  let total = 0;
  let checkedAt = 0;
  return (chunk) => {
    tail += chunk;
    total += chunk.length;
    if (total - checkedAt < CHECK_EVERY) return false;
    checkedAt = total;
    tail = tail.slice(-KEPT);
    return total > maxCharacters || endsInRepeats(tail, REPEATS.inThinking);
  };
}

/** Cuts off a reply that goes round in circles. Only for a model whose calls hold no code, which may well repeat itself. */
export async function* cutRepeats(stream: AsyncIterable<ModelEvent>): AsyncIterable<ModelEvent> {
  let text = "";
  let tail = "";
  for await (const event of stream) {
    yield event;
    if (event.type === "retry") text = tail = "";
    if (event.type !== "delta" || event.channel !== "text") continue;
    text += event.text;
    tail = (tail + event.text).slice(-KEPT);
    if (!endsInRepeats(tail, REPEATS.inCall)) continue;
    const usage = { inputTokens: 0, outputTokens: 0 };
    return yield { type: "reply", reply: { message: { role: "assistant", text, calls: [] }, stop: "length", usage } };
  }
}

function endsInRepeats(text: string, { times, length }: { times: number; length: number }): boolean {
  const probeAt = text.length - PROBE;
  const earlier = text.lastIndexOf(text.slice(probeAt), probeAt - 1);
  const period = probeAt - earlier;
  const span = Math.max(length, period * times);
  return earlier >= 0 && span <= text.length && text.slice(-span, -period) === text.slice(period - span);
}

/** The calls as they are, or each only once if the reply went round in circles. */
export function withoutRunaway(calls: ToolCall[], isCut: boolean): ToolCall[] {
  const alike = new Map<string, ToolCall[]>();
  for (const call of calls) {
    const spelled = JSON.stringify([call.name, call.arguments, call.malformed]);
    const same = alike.get(spelled) ?? [];
    same.push(call);
    alike.set(spelled, same);
  }
  const groups = [...alike.values()];
  return isCut || groups.some(({ length }) => length > MOST_SAME_CALLS)
    ? groups.flatMap((same) => same.slice(0, 1))
    : calls;
}
