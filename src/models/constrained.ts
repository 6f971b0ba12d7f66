import { CinchError } from "../core/errors.js";
import {
  type Model,
  type ModelEvent,
  type ModelRequest,
  type Reply,
  type ToolMode,
  withStream,
} from "../core/model.js";
import { ANSWER, takeAnswer, unwrapAnswer } from "./constrained/answer.js";
import { describeTools } from "./constrained/request.js";
import { profileOf } from "./profiles.js";
import { recoverReply } from "./recovery/recover-reply.js";
import { cutRepeats } from "./recovery/runaway.js";

/** Where native calls are missing or weak, the tools go in the prompt. The layers above see ordinary calls either way. */
export function withToolMode(model: Model, mode: ToolMode): Model {
  if (mode === "native") return model;
  let refusesTools = false;
  return withStream(model, async function* (request, signal) {
    const chosen = mode === "auto" ? profileOf(model).toolMode : mode;
    if (chosen === "native") return yield* model.stream(request, signal);
    if (chosen === "auto" && !refusesTools) {
      try {
        return yield* model.stream(request, signal);
      } catch (error) {
        refusesTools = error instanceof CinchError && error.code === "unsupported" && /\btool/i.test(error.message);
        if (!refusesTools) throw error;
        yield { type: "notice", text: `${model.id} takes no tools, so they are described in its prompt.` };
      }
    }
    yield* constrained(model, request, signal);
  });
}

async function* constrained(model: Model, request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
  const stream = model.stream(describeTools(request, model), signal);
  if (request.format || request.warmUp) return yield* stream;
  const names = request.tools.map(({ name }) => name);
  const watched = names.length > 0 && profileOf(model).editFormat === "rewrite" ? cutRepeats(stream) : stream;
  const reply = yield* withWrittenCalls(unwrapAnswer(watched), names, model.contextWindow, ANSWER);
  yield { type: "reply", reply: names.includes(ANSWER) ? reply : yield* takeAnswer(reply) };
}

/** Takes the calls out of a reply's text, where that is what was asked for, and so no repair. */
export async function* withWrittenCalls(
  stream: AsyncIterable<ModelEvent>,
  names: string[],
  contextWindow: number,
  alsoKnown?: string,
): AsyncGenerator<ModelEvent, Reply> {
  const { repairs: all = [], ...reply } = yield* recoverReply(stream, {
    tools: { names, has: (name) => name === alsoKnown || names.includes(name), repair: (call) => [call] },
    mayCall: names.length > 0,
    contextWindow,
  });
  const repairs = all.filter((kind) => kind !== "text_call");
  return repairs.length > 0 ? { ...reply, repairs } : reply;
}
