import { CinchError } from "../core/errors.js";
import type { ModelEvent, ModelRequest } from "../core/model.js";
import { type Loaded, loadWeights } from "./binding.js";
import { type ChatTemplate, chatTemplate } from "./chat-template.js";
import { openPromptCache, sharedLength } from "./prompt-cache.js";
import { openWindow, type Window } from "./window.js";

/** A loaded model, with what it has read. One request uses it at a time. */
export interface Chat extends Loaded {
  readonly window: Window;
  readonly template: ChatTemplate;
  /** Reads those of a request's tokens that no cache holds, and returns how many one did hold. */
  read(request: ModelRequest, tokens: number[], signal: AbortSignal): AsyncGenerator<ModelEvent, number>;
  /** Stores the present conversation, where there is a cache on disk. */
  save(): Promise<void>;
}

export interface ChatOptions {
  engine?: string;
  contextWindow?: number;
  cacheFolder?: string;
  cacheBytes?: number;
}

/**
 * A native call cannot be interrupted, so the prompt is read in slices with a look at the signal between. On a
 * processor, flash attention is a fifth slower with fewer than 64 tokens, and no faster with more.
 */
const SLICE_TOKENS = { cpu: 64, gpu: 512 };
const LONG_PROMPT = 256;

export function loadChat(file: string, options: ChatOptions, signal: AbortSignal): Promise<Chat> {
  async function setUp(loaded: Loaded): Promise<Omit<Chat, keyof Loaded>> {
    const { weights, build, onGpu } = loaded;
    const source = weights.fileInfo.metadata.tokenizer?.chat_template;
    if (!source) {
      throw new CinchError("unsupported", `${file} has no chat template, so it cannot hold a conversation.`, {
        fix: "Use an instruction-tuned model.",
      });
    }
    const template = chatTemplate(source, weights);
    const window = await openWindow(loaded, options.contextWindow);
    const { cacheFolder, cacheBytes } = options;
    const cache =
      cacheFolder && cacheBytes !== 0
        ? await openPromptCache(window, { file, build }, cacheFolder, cacheBytes)
        : undefined;
    const slice = onGpu ? SLICE_TOKENS.gpu : SLICE_TOKENS.cpu;
    /** Whose prompt the sequence holds. A sub-agent has another, and so has a question that stands alone. */
    let conversation: string | undefined;

    async function save(): Promise<void> {
      if (conversation) await cache?.keep(conversation);
    }

    /** How many tokens come before the last message. In a first request, they are the same for every session. */
    function fixedLength(request: ModelRequest, tokens: number[]): number {
      const messages = [...request.messages.slice(0, -1), { role: "user" as const, text: "." }];
      return request.messages.at(-1)?.role === "user"
        ? sharedLength(tokens, template.prompt({ ...request, messages }).tokens)
        : 0;
    }

    async function* read(
      request: ModelRequest,
      tokens: number[],
      signal: AbortSignal,
    ): AsyncGenerator<ModelEvent, number> {
      const next = JSON.stringify([request.cacheKey, request.system]);
      const isAnother = next !== conversation;
      await window.makeRoom(tokens.length);
      const { sequence } = window;
      if (isAnother) {
        await save();
        conversation = next;
        await cache?.recall(tokens);
      }
      await sequence.adaptStateToTokens(tokens, false);
      const cached = sequence.nextTokenIndex;

      async function* readUpTo(end: number): AsyncGenerator<ModelEvent> {
        for (let done = sequence.nextTokenIndex; done < end; done = sequence.nextTokenIndex) {
          signal.throwIfAborted();
          if (tokens.length - cached >= LONG_PROMPT) yield { type: "reading", done, total: tokens.length };
          await sequence.evaluateWithoutGeneratingNewTokens(
            tokens.slice(done, end - done < 2 * slice ? end : done + slice),
          );
        }
      }
      // It gets an entry of its own, which is quick to load, outlasts any session, and never has to be cut back.
      const fixed = cache && isAnother ? fixedLength(request, tokens) : 0;
      if (cached < fixed / 2) {
        yield* readUpTo(fixed);
        await cache?.keep(tokens.slice(0, fixed).join());
      }
      yield* readUpTo(tokens.length);
      return cached;
    }

    return { window, template, read, save };
  }
  return loadWeights(file, options.engine, setUp, signal);
}
