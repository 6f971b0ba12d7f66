import { usedCallIds } from "./calls.js";
import { finalAnswer, nextRequest } from "./conversation.js";
import { CinchError } from "./errors.js";
import type { Log } from "./log.js";
import type { ToolCall } from "./messages.js";
import type { ModelEvent, Reply } from "./model.js";
import type { Step } from "./run.js";

/** The innermost step: asks the model if a reply is owed, and is done otherwise. */
export const askModel: Step = async ({ log, model, signal }) => {
  const text = finalAnswer(log);
  if (text !== undefined) return { status: "done", text };
  log.emit({ type: "waiting", model: model.id, purpose: "reply" });
  const reply = await awaitReply(model.stream(nextRequest(log), signal), log.emit);
  const message = { ...reply.message, calls: withUniqueIds(reply.message.calls, log) };
  log.append({ type: "reply", model: model.id, ...reply, message });
  return undefined;
};

export async function awaitReply(
  stream: AsyncIterable<ModelEvent>,
  onEvent?: (event: Exclude<ModelEvent, { type: "reply" | "drafted" }>) => void,
): Promise<Reply> {
  let reply: Reply | undefined;
  for await (const event of stream) {
    if (event.type === "reply") reply = event.reply;
    else if (event.type !== "drafted") onEvent?.(event);
  }
  if (!reply) throw new CinchError("bad_response", "The model's stream ended without a reply.");
  return reply;
}

/** Some servers send no ids, or the same ones each turn. Nine letters and digits suit every protocol. */
function withUniqueIds(made: readonly ToolCall[], log: Log): ToolCall[] {
  const usedIds = log.read(usedCallIds);
  const taken = new Set<string>();
  let serial = usedIds.size;
  return made.map((call) => {
    let { id } = call;
    while (!id || usedIds.has(id) || taken.has(id)) id = `call${(serial++).toString(36).padStart(5, "0")}`;
    taken.add(id);
    return { ...call, id };
  });
}
