import { CinchError } from "../core/errors.js";
import type { ModelEvent, ModelRequest } from "../core/model.js";
import { withWrittenCalls } from "../models/constrained.js";
import { startDraft } from "../models/draft.js";
import type { Vocabulary } from "./binding.js";
import type { Chat } from "./chat.js";
import { THOUGHT } from "./chat-template.js";
import { grammarFor } from "./grammar.js";
import { speculate } from "./speculation.js";

/** A prompt that leaves less room than this for the reply does not fit. */
const SHORTEST_REPLY = 16;

/** One reply. The caller sees to it that no other runs on the same chat. */
export async function* generate(chat: Chat, request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
  const names = request.tools.map(({ name }) => name);
  if (names.length > 0 && !chat.template.takesTools) {
    throw new CinchError("unsupported", "This model's chat template has no place for tools.", {
      fix: "Use --tool-mode auto or constrained.",
    });
  }
  const events = asText(chat, request, signal);
  if (names.length === 0 || request.format || request.warmUp) return yield* events;
  yield { type: "reply", reply: yield* withWrittenCalls(events, names, chat.window.size) };
}

async function* asText(chat: Chat, request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent> {
  const { tokens, opensThought } = chat.template.prompt(request);
  const inputTokens = tokens.length;
  // The engine would silently drop the start of a sequence that fills its window.
  const room = chat.window.size - inputTokens - 1;
  if (room < SHORTEST_REPLY) {
    throw new CinchError(
      "overflow",
      `The prompt has ${inputTokens} tokens, and the window holds ${chat.window.size}.`,
      {
        fix: "Raise --context, or start a new session.",
      },
    );
  }
  const cachedTokens = yield* chat.read(request, tokens.slice(0, -1), signal);
  const end = inputTokens + (request.warmUp ? 0 : Math.min(room, request.maxOutputTokens ?? room));
  const started = performance.now();
  const draft = startDraft();
  let hasEnded = false;

  async function* pieces(format?: ModelRequest["format"]): AsyncGenerator<string> {
    const { weights, window } = chat;
    const { sampling = {} } = request;
    const grammarEvaluationState = format && (await chat.startGrammar(grammarFor(format)));
    // Some models mark their calls with control tokens.
    const decode = streamingDecoder(weights, !format);
    // A long reply outgrows the memory that the window has so far, and goes on in more.
    while (!hasEnded && tokens.length < end) {
      for await (const _ of chat.read(request, tokens.slice(0, -1), signal));
      const { sequence } = window;
      const stop = Math.min(end, sequence.contextSize - 1);
      // The engine checks no batch against a grammar, and a recurrent model cannot take a wrong guess back.
      const written =
        format || weights.fileInsights.isRecurrent || weights.fileInsights.isHybrid
          ? sequence.evaluate(tokens.slice(-1), { ...sampling, grammarEvaluationState })
          : speculate({ sequence, weights }, tokens, sampling, stop - tokens.length);
      for await (const token of written) {
        signal.throwIfAborted();
        tokens.push(token);
        yield decode(token);
        if (tokens.length === stop) break;
      }
      hasEnded = tokens.length < stop;
    }
  }

  // The thought is free, and only what follows it is held to the format.
  if (opensThought) {
    let held = "";
    for await (const piece of pieces()) {
      const [thought = "", after] = (held + piece).split(THOUGHT.end);
      const sure = after === undefined ? Math.max(0, thought.length - THOUGHT.end.length) : thought.length;
      yield* draft.write("reasoning", thought.slice(0, sure));
      held = thought.slice(sure);
      if (after !== undefined) break;
    }
    yield* draft.write("reasoning", held);
    // A grammar would forbid the blank line that a model expects here.
    if (request.format && !hasEnded && tokens.length < end)
      tokens.push(...chat.weights.tokenize("\n\n", false, "trimLeadingSpace"));
  }
  let isAfterThought = opensThought;
  for await (const piece of pieces(request.format)) {
    yield* draft.write("text", isAfterThought ? piece.trimStart() : piece);
    isAfterThought &&= !piece.trim();
  }
  yield draft.finish(hasEnded ? "end" : "length", {
    inputTokens,
    cachedTokens,
    outputTokens: tokens.length - inputTokens,
    outputMs: Math.round(performance.now() - started),
  });
}

/** Holds back the tokens of a character that is not yet whole. */
function streamingDecoder(vocabulary: Vocabulary, showsControls: boolean): (token: number) => string {
  let before: number[] = [];
  let held: number[] = [];
  return (token) => {
    held.push(token);
    const text = vocabulary.detokenize(held, showsControls, before);
    if (text.endsWith("\ufffd") && held.length < 8) return "";
    before = [...before, ...held].slice(-4);
    held = [];
    return text;
  };
}
