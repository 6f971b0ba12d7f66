import { CinchError } from "../core/errors.js";
import type { ModelEvent, ModelRequest, Reply } from "../core/model.js";
import { type Loaded, loadWeights, type Sequence, type Vocabulary } from "./binding.js";
import { chatTokenizer } from "./chat-template.js";
import { grammarFor } from "./grammar.js";

export interface Chat extends Loaded {
  readonly sequence: Sequence;
  tokenize(request: ModelRequest): number[];
}

const DEFAULT_WINDOW = 32_768;
/** A prompt that leaves less room than this for the reply does not fit. */
const SHORTEST_REPLY = 16;
/** A native call cannot be interrupted, so the prompt is read in slices with a look at the signal between. */
const SLICE_TOKENS = { cpu: 32, gpu: 512 };

export function loadChat(
  file: string,
  options: { engine?: string; contextWindow?: number },
  signal: AbortSignal,
): Promise<Chat> {
  async function setUp({ weights }: Loaded): Promise<Omit<Chat, keyof Loaded>> {
    const template = weights.fileInfo.metadata.tokenizer?.chat_template;
    if (!template) {
      throw new CinchError("unsupported", `${file} has no chat template, so it cannot hold a conversation.`, {
        fix: "Use an instruction-tuned model.",
      });
    }
    const tokenize = chatTokenizer(template, weights);
    const wanted = Math.min(options.contextWindow ?? DEFAULT_WINDOW, weights.trainContextSize);
    // Given a maximum, the engine takes the largest window that memory allows.
    const context = await weights.createContext({ contextSize: options.contextWindow ? wanted : { max: wanted } });
    return { tokenize, sequence: context.getSequence() };
  }
  return loadWeights(file, options.engine, setUp, signal);
}

/** One reply. The caller sees to it that no other runs on the same chat. */
export async function* generate(
  chat: Chat,
  request: ModelRequest,
  window: number,
  signal: AbortSignal,
): AsyncGenerator<ModelEvent> {
  const prompt = chat.tokenize(request);
  // The engine would silently drop the start of a sequence that fills its window.
  const room = window - prompt.length - 1;
  if (room < SHORTEST_REPLY) {
    throw new CinchError("overflow", `The prompt has ${prompt.length} tokens, and the window holds ${window}.`, {
      fix: "Raise --context, or start a new session.",
    });
  }
  const cachedTokens = await readPrompt(chat, prompt.slice(0, -1), signal);
  const limit = request.warmUp ? 0 : Math.min(room, request.maxOutputTokens ?? room);
  const started = performance.now();
  let text = "";
  let outputTokens = 0;
  if (limit > 0) {
    const grammarEvaluationState = request.format && (await chat.startGrammar(grammarFor(request.format)));
    const decode = streamingDecoder(chat.weights);
    for await (const token of chat.sequence.evaluate(prompt.slice(-1), {
      ...request.sampling,
      grammarEvaluationState,
    })) {
      signal.throwIfAborted();
      const piece = decode(token);
      text += piece;
      if (piece) yield { type: "delta", channel: "text", text: piece };
      if (++outputTokens === limit) break;
    }
  }
  const reply: Reply = {
    message: { role: "assistant", text, calls: [] },
    stop: outputTokens === limit ? "length" : "end",
    usage: {
      inputTokens: prompt.length,
      cachedTokens,
      outputTokens,
      outputMs: Math.round(performance.now() - started),
    },
  };
  yield { type: "reply", reply };
}

/** Reads what the cache does not hold already, and resolves to how much it did hold. */
async function readPrompt({ sequence, onGpu }: Chat, tokens: number[], signal: AbortSignal): Promise<number> {
  await sequence.adaptStateToTokens(tokens, false);
  const cached = sequence.nextTokenIndex;
  const slice = onGpu ? SLICE_TOKENS.gpu : SLICE_TOKENS.cpu;
  for (let start = cached; start < tokens.length; start += slice) {
    signal.throwIfAborted();
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(start, start + slice));
  }
  return cached;
}

/** Holds back the tokens of a character that is not yet whole. */
function streamingDecoder(vocabulary: Vocabulary): (token: number) => string {
  let before: number[] = [];
  let held: number[] = [];
  return (token) => {
    held.push(token);
    const text = vocabulary.detokenize(held, false, before);
    if (text.endsWith("\ufffd") && held.length < 8) return "";
    before = [...before, ...held].slice(-4);
    held = [];
    return text;
  };
}
