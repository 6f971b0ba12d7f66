import { basename } from "node:path";
import type { Embedder, Model, ModelRequest, ModelSettings, ModelTraits } from "../core/model.js";
import { warnOfUnknownOptions } from "../core/options.js";
import { semaphore } from "../core/slots.js";
import { givenAmong } from "../models/adapter.js";
import { SETTING_KEYS, settingsAmong } from "../models/options.js";
import { profileOf } from "../models/profiles.js";
import { loadWeights } from "./binding.js";
import type { Chat } from "./chat.js";

export interface EmbeddedEmbedderOptions {
  /** The folder whose `node_modules` holds `node-llama-cpp`. Without it, the package is imported by name. */
  engine?: string;
  /** Defaults to the file's name. */
  id?: string;
}

/** The window defaults to 32,768, or as much of that as memory allows. With no temperature, the likeliest token is taken. */
export interface EmbeddedOptions extends EmbeddedEmbedderOptions, ModelSettings {
  /** Where what the model has read is kept, for a later process or after a sub-agent. `close` stores the last of it. */
  cacheFolder?: string;
  /** The most that the folder may hold. The default is 4 GiB. */
  cacheBytes?: number;
}

const ENGINE_KEYS = { engine: true, id: true } as const;
const WINDOW_UNTIL_LOADED = 8192;
const LONGEST_EMBEDDED_TEXT = 2048;

/** A GGUF model, run by llama.cpp in this process. */
export function embedded(file: string, options: EmbeddedOptions = {}): Model {
  const settings = settingsAmong("embedded", options, {
    ...SETTING_KEYS,
    ...ENGINE_KEYS,
    cacheFolder: true,
    cacheBytes: true,
  });
  const id = options.id ?? basename(file, ".gguf");
  const traits: ModelTraits = { local: true, schemas: true, vision: false };
  const takeTurn = semaphore(1);
  let chat: Chat | undefined;

  async function load(signal: AbortSignal): Promise<Chat> {
    chat ??= await (await import("./chat.js")).loadChat(file, options, signal);
    traits.parameters = chat.weights.fileInsights.totalParameters / 1e9;
    traits.tools = chat.template.takesTools;
    traits.thinking = chat.template.thinks;
    traits.unsupported = givenAmong(options, traits.thinking ? [] : ["think"]);
    return chat;
  }

  function completed(request: ModelRequest): ModelRequest {
    const usual = profileOf({ id, traits, settings });
    // Thinking is on unless it is switched off, as on a server, but not before each of a constrained model's calls.
    const think = request.think ?? usual.think ?? (usual.toolMode === "constrained" ? "off" : "medium");
    const { sampling } = profileOf({ id, traits, settings: { ...settings, think } });
    const maxOutputTokens = request.maxOutputTokens ?? options.maxOutputTokens;
    return { ...request, think, maxOutputTokens, sampling: { ...sampling, ...request.sampling } };
  }

  return {
    id,
    traits,
    settings,
    get contextWindow() {
      return chat?.window.size ?? options.contextWindow ?? WINDOW_UNTIL_LOADED;
    },
    async prepare(signal) {
      if (chat) return;
      const release = await takeTurn(signal);
      await load(signal).finally(release);
    },
    async *stream(request, signal) {
      const { generate } = await import("./generate.js");
      const release = await takeTurn(signal);
      try {
        yield* generate(await load(signal), completed(request), signal);
      } finally {
        release();
      }
    },
    async close() {
      const release = await takeTurn();
      await chat?.save();
      const closing = chat?.dispose();
      chat = undefined;
      release();
      await closing;
    },
  };
}

/** A GGUF embedding model, run in this process. A text is cut to the model's window. */
export function embeddedEmbedder(file: string, options: EmbeddedEmbedderOptions = {}): Embedder {
  warnOfUnknownOptions("embeddedEmbedder", options, ENGINE_KEYS);
  const takeTurn = semaphore(1);
  let loaded: Awaited<ReturnType<typeof load>> | undefined;

  const load = (signal?: AbortSignal) =>
    loadWeights(
      file,
      options.engine,
      async ({ weights, threads }) => {
        const size = Math.min(weights.trainContextSize, LONGEST_EMBEDDED_TEXT);
        const context = await weights.createEmbeddingContext({ contextSize: size, batchSize: size, threads });
        // The engine adds a token at each end, and keeps one place free.
        const tokenize = (text: string): number[] => weights.tokenize(text, false).slice(0, size - 3);
        return { context, tokenize };
      },
      signal,
    );

  return {
    id: `embedded ${options.id ?? basename(file, ".gguf")}`,
    async embed(texts, signal) {
      const release = await takeTurn(signal);
      try {
        loaded ??= await load(signal);
        const vectors: number[][] = [];
        for (const text of texts) {
          signal?.throwIfAborted();
          const tokens = loaded.tokenize(text);
          // No tokens would give no vector at all.
          const { vector } = await loaded.context.getEmbeddingFor(tokens.length > 0 ? tokens : loaded.tokenize("."));
          vectors.push([...vector]);
        }
        return vectors;
      } finally {
        release();
      }
    },
    async close() {
      const release = await takeTurn();
      const closing = loaded?.dispose();
      loaded = undefined;
      release();
      await closing;
    },
  };
}
