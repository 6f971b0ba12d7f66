import { CinchError } from "../core/errors.js";
import {
  type Model,
  type ModelEvent,
  type ModelRequest,
  type Reply,
  type ToolSchema,
  withStream,
} from "../core/model.js";
import { oneLine } from "../core/text.js";
import { charactersFor } from "../core/tokens.js";
import { spellings } from "../tools/spellings.js";
import { asCalls, mend } from "./recovery/mend.js";
import { callFromParseError, createRepairer, type Repairer } from "./recovery/repair.js";
import { watchThinking } from "./recovery/runaway.js";
import { createSieve, type Piece } from "./recovery/sieve.js";

/** Of the context window. A thought longer than this leaves no room for the work. */
const THINKING_SHARE = 0.5;

/** `accepted` holds every tool that can run, those not described to the model too. */
export function withRecovery(model: Model, accepted: readonly ToolSchema[]): Model {
  const tools = createRepairer(accepted, spellings);
  return withStream(model, async function* (request, signal) {
    if (request.format || request.warmUp) return yield* model.stream(request, signal);
    let reply = yield* attempt(model, request, tools, signal);
    if (reply.slip?.kind === "runaway") {
      yield startOver("The model's thinking ran away; asking again without it.");
      reply = yield* attempt(model, { ...request, think: "off" }, tools, signal);
      if (!reply.slip) reply.repairs = [...(reply.repairs ?? []), "runaway_thinking"];
    }
    yield { type: "reply", reply };
  });
}

async function* attempt(
  model: Model,
  request: ModelRequest,
  tools: Repairer,
  signal: AbortSignal,
): AsyncGenerator<ModelEvent, Reply> {
  const begin = () => ({
    sieve: createSieve(tools),
    hasRunAway: watchThinking(charactersFor(model.contextWindow * THINKING_SHARE)),
    received: 0,
  });
  let { sieve, hasRunAway, received } = begin();
  let reply: Reply | undefined;
  try {
    for await (const event of model.stream(request, signal)) {
      if (event.type === "reply") reply = event.reply;
      else if (event.type === "delta") {
        if (event.channel === "text") received += event.text.length;
        for (const piece of event.channel === "text" ? sieve.push(event.text) : [event]) {
          yield asEvent(piece);
          if (piece.channel === "reasoning" && hasRunAway(piece.text)) return emptyReply({ kind: "runaway" });
        }
      } else {
        if (event.type === "retry") ({ sieve, hasRunAway, received } = begin());
        yield event;
      }
    }
  } catch (error) {
    if (!(error instanceof CinchError) || error.code !== "tool_parse") throw error;
    if (received > 0) yield startOver("The server could not read the model's call.");
    return afterParseError(error, request, tools);
  }
  if (!reply) throw new CinchError("bad_response", "The model's stream ended without a reply.");

  yield* sieve.push(reply.message.text.slice(received)).map(asEvent);
  const { pieces, ...reading } = sieve.finish();
  yield* pieces.map(asEvent);
  const mended = mend(reply, reading, tools, request.tools.length > 0);
  const onlyThought = mended.message.reasoning && !reading.prose.trim() && !reading.fault && !reading.calls.length;
  const ranOut = reply.stop === "length" && onlyThought && mended.message.calls.length === 0;
  return ranOut ? { ...mended, slip: { kind: "runaway" } } : mended;
}

function afterParseError({ message }: CinchError, request: ModelRequest, tools: Repairer): Reply {
  // These words mean that the arguments stop short, so they must not be completed.
  const written = /unexpected (?:end|EOF)/i.test(message) ? [] : callFromParseError(message, request.tools);
  if (written.length === 0 || request.tools.length === 0) {
    return emptyReply({ kind: "unreadable", detail: oneLine(message, 200) });
  }
  const repairs = new Set(["server_parse"]);
  const calls = asCalls(written).flatMap((call) => tools.repair(call, repairs));
  return { ...emptyReply(undefined), message: { role: "assistant", text: "", calls }, repairs: [...repairs] };
}

function emptyReply(slip: Reply["slip"]): Reply {
  const usage = { inputTokens: 0, outputTokens: 0 };
  return { message: { role: "assistant", text: "", calls: [] }, stop: "end", usage, slip };
}

function asEvent(piece: Piece): ModelEvent {
  return piece.channel === "void" ? startOver("That was the model's reasoning.") : { type: "delta", ...piece };
}

function startOver(reason: string): ModelEvent {
  return { type: "retry", attempt: 1, delayMs: 0, reason };
}
