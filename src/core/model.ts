import type { JsonObject, JsonSchema } from "./json.js";
import type { AssistantMessage, Message, ToolCall } from "./messages.js";

export type ThinkLevel = "off" | "low" | "medium" | "high";

export interface Sampling {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  seed?: number;
}

/** `auto` is what the model's profile says, and falls back on `constrained` when a server refuses tools. */
export type ToolMode = "auto" | "native" | "constrained";

/** How a model changes a file: with `edit`, with `apply_patch`, or by writing a passage anew. */
export type EditFormat = "replace" | "patch" | "rewrite";

/** The user's choices for one model. Each overrides the default for the model's family and size. */
export interface ModelSettings {
  /** In tokens. It is lowered to what the model can hold. */
  contextWindow?: number;
  maxOutputTokens?: number;
  think?: ThinkLevel;
  sampling?: Sampling;
  toolMode?: ToolMode;
  editFormat?: EditFormat;
  /** Merged into the body of each request to a server. */
  extraBody?: JsonObject;
}

/** A tool as the model is told of it. */
export interface ToolSchema {
  name: string;
  description: string;
  parameters: JsonSchema;
}

/** What makes sense as the next reply. It binds only a model that is held to a schema, and never changes the prompt. */
export interface Choices {
  tools: ToolSchema[];
  mayAnswer: boolean;
}

export interface ModelRequest {
  system: string;
  /** Roles alternate, and every call is followed by its result. */
  messages: readonly Message[];
  tools: readonly ToolSchema[];
  /** A schema that the reply's text must fit. Only for a model whose traits say `schemas`. */
  format?: JsonSchema;
  choices?: Choices;
  maxOutputTokens?: number;
  /** Overrides the model's own setting for this request. */
  think?: ThinkLevel;
  /** Overrides the model's own settings for this request. */
  sampling?: Sampling;
  /** The same for every request of a session, for servers that route by it. */
  cacheKey?: string;
  /** Asks only that the server load the model and cache this prompt. The reply is thrown away. */
  warmUp?: boolean;
  /** Asks for `drafted` events, where the model can give them. */
  earlyCalls?: boolean;
}

export interface Usage {
  /** The whole prompt, cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  cachedTokens?: number;
  /** Time spent writing, where the server reports it. */
  outputMs?: number;
}

/** A fault in a reply that could not be repaired. A step answers it with a correction. */
export interface Slip {
  kind: string;
  detail?: string;
}

export interface Reply {
  message: AssistantMessage;
  stop: "end" | "length" | "refusal";
  usage: Usage;
  slip?: Slip;
  /** The kinds of fault that were repaired on the way. */
  repairs?: string[];
  /** The text came as the final answer of a constrained reply, so nothing in it is a call. */
  isVerbatim?: boolean;
}

export type ModelEvent =
  | { type: "delta"; channel: "text" | "reasoning"; text: string }
  /** A call is still being written. Its name and file are a guess from its start. */
  | { type: "drafting"; name?: string; path?: string; characters: number }
  /** A short call is whole, though the reply goes on. The reply may still end without it. */
  | { type: "drafted"; call: ToolCall }
  /** The server has read so many tokens of a long prompt. */
  | { type: "reading"; done: number; total: number }
  /** The deltas so far are void: the reply starts again. */
  | { type: "retry"; attempt: number; delayMs: number; reason: string }
  | { type: "notice"; text: string }
  /** The last event of every stream that does not throw. */
  | { type: "reply"; reply: Reply };

/** What is known about a model. A missing trait is unknown, not false. */
export interface ModelTraits {
  /** Served from the user's own machine or network, by a server with one prompt cache. */
  local?: boolean;
  tools?: boolean;
  /** The server can hold a reply to a JSON Schema. */
  schemas?: boolean;
  vision?: boolean;
  thinking?: boolean;
  /** In billions. */
  parameters?: number;
  /** The sampling that was set for it on its server, as in a Modelfile. */
  sampling?: Sampling;
  /** The settings given to this model that it cannot honour, such as `think` or `topK`. */
  unsupported?: string[];
}

export interface Model {
  readonly id: string;
  /** In tokens. Final once `prepare` has resolved, except that it shrinks when memory runs out. */
  readonly contextWindow: number;
  readonly traits?: ModelTraits;
  readonly settings?: ModelSettings;
  /** Learns the window and traits from the server. Called before each run; cheap after the first success. */
  prepare?(signal: AbortSignal): Promise<void>;
  /** Throws a `CinchError`, or the signal's reason. */
  stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent>;
  /** Frees what the model holds in this process. */
  close?(): Promise<void>;
}

export interface Embedder {
  /** Differs whenever the vectors would. */
  readonly id: string;
  embed(texts: readonly string[], signal?: AbortSignal): Promise<number[][]>;
  close?(): Promise<void>;
}

/** The model with another `stream`. Its window and traits stay live, since `prepare` changes them. */
export function withStream(model: Model, stream: Model["stream"]): Model {
  return {
    id: model.id,
    get contextWindow() {
      return model.contextWindow;
    },
    get traits() {
      return model.traits;
    },
    settings: model.settings,
    prepare: async (signal) => model.prepare?.(signal),
    stream,
  };
}
