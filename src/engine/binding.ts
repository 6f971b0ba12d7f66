import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CinchError, messageOf } from "../core/errors.js";
import type { Sampling } from "../core/model.js";
import { oneLine } from "../core/text.js";

export const ENGINE_PACKAGE: string = "node-llama-cpp";
export const ENGINE_VERSION = "3.21.1";

/** The types below describe the little of the engine's API that Cinch uses, since it is not a dependency. */
interface EngineModule {
  getLlama(options: object): Promise<Llama>;
  getModuleVersion(): Promise<string>;
  LlamaGrammarEvaluationState: new (options: { model: Weights; grammar: object }) => object;
}

interface Llama {
  readonly gpu: string | false;
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string; loadSignal?: AbortSignal }): Promise<Weights>;
  createGrammar(options: { grammar: string }): Promise<object>;
  dispose(): Promise<void>;
}

export interface Vocabulary {
  readonly tokens: {
    bos: number | null;
    bosString: string | null;
    eosString: string | null;
    shouldPrependBosToken: boolean;
  };
  readonly fileInfo: {
    metadata: { tokenizer?: { chat_template?: string; ggml?: { tokens: string[]; token_type?: number[] } } };
  };
  tokenize(text: string, specialTokens: boolean, option?: "trimLeadingSpace"): number[];
  detokenize(tokens: readonly number[], specialTokens: boolean, lastTokens: readonly number[]): string;
}

export interface Weights extends Vocabulary {
  readonly trainContextSize: number;
  readonly fileInsights: { totalParameters: number; isRecurrent: boolean; isHybrid: boolean };
  isEogToken(token: number): boolean;
  createContext(options: { contextSize: number | { max: number } }): Promise<Context>;
  createEmbeddingContext(options: { contextSize: number; batchSize: number; threads: number }): Promise<{
    getEmbeddingFor(tokens: number[]): Promise<{ vector: readonly number[] }>;
  }>;
}

export interface Context {
  getSequence(): Sequence;
  dispose(): Promise<void>;
}

/** The tokens that the model has read, with their cache. */
export interface Sequence {
  readonly contextSize: number;
  readonly nextTokenIndex: number;
  readonly contextTokens: number[];
  /** The model forgets as it reads, so its state cannot be cut back to an earlier token. */
  readonly needsCheckpoints: boolean;
  saveStateToFile(file: string): Promise<{ fileSize: number }>;
  loadStateFromFile(file: string, risk: { acceptRisk: true }): Promise<void>;
  /** Reads the tokens in one batch, and samples what would follow each. */
  controlledEvaluate(
    input: [token: number, { generateNext: { token: true; options: Sampling } }][],
  ): Promise<{ next: { token: number } }[]>;
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: Sampling & { grammarEvaluationState?: object }): AsyncIterable<number>;
}

export interface Loaded {
  readonly weights: Weights;
  readonly onGpu: boolean;
  readonly threads: number;
  /** The engine's version and the kind of processor that it runs on. */
  readonly build: string;
  /** A fresh position in a GBNF grammar, for one reply. */
  startGrammar(grammar: string): Promise<object>;
  dispose(): Promise<void>;
}

export function engineEntry(folder: string): string {
  return join(folder, "node_modules", ENGINE_PACKAGE, "dist", "index.js");
}

/** Loads a GGUF file and sets it up with `use`. Whatever fails on the way, nothing stays in memory. */
export async function loadWeights<Extra extends object>(
  file: string,
  engineFolder: string | undefined,
  use: (loaded: Loaded) => Promise<Extra>,
  signal?: AbortSignal,
): Promise<Loaded & Extra> {
  if (!existsSync(file)) {
    throw new CinchError("model_not_found", `There is no model file at ${file}.`, {
      fix: "Give the path of a GGUF file.",
    });
  }
  // The engine would print over the screen, and its exceptions leave out the reason that it logs.
  let firstComplaint = "";
  const { engine, llama } = await startEngine(engineFolder, (text) => {
    firstComplaint ||= oneLine(text, 200);
  });
  try {
    firstComplaint = "";
    const weights = await llama.loadModel({ modelPath: file, loadSignal: signal });
    const loaded: Loaded = {
      weights,
      onGpu: llama.gpu !== false,
      threads: llama.maxThreads,
      build: `${await engine.getModuleVersion()} ${llama.gpu}`,
      startGrammar: async (grammar) =>
        new engine.LlamaGrammarEvaluationState({ model: weights, grammar: await llama.createGrammar({ grammar }) }),
      dispose: () => llama.dispose(),
    };
    return { ...loaded, ...(await use(loaded)) };
  } catch (cause) {
    await llama.dispose();
    signal?.throwIfAborted();
    if (cause instanceof CinchError) throw cause;
    const reason = oneLine(firstComplaint || messageOf(cause), 200);
    throw new CinchError("unsupported", `The engine could not load ${file} (${reason}).`, {
      fix: "Check that it is a whole GGUF file. If memory is short, use a smaller model or a smaller --context.",
      cause,
    });
  }
}

async function startEngine(
  folder: string | undefined,
  complain: (text: string) => void,
): Promise<{ engine: EngineModule; llama: Llama }> {
  try {
    const engine: EngineModule = await import(folder ? pathToFileURL(engineEntry(folder)).href : ENGINE_PACKAGE);
    const llama = await engine.getLlama({
      build: "never",
      progressLogs: false,
      logLevel: "error",
      logger: (_level: string, text: string) => complain(text),
    });
    // Its own default is at least four threads, and threads that share a core slow each other badly.
    llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
    return { engine, llama };
  } catch (cause) {
    throw new CinchError("unsupported", `The embedded engine could not start (${oneLine(messageOf(cause), 200)}).`, {
      fix: folder
        ? `Delete ${folder} to have it installed again, or use a server such as Ollama.`
        : `Install it beside Cinch: npm install ${ENGINE_PACKAGE}@${ENGINE_VERSION}`,
      cause,
    });
  }
}
