import type { JsonObject, JsonSchema } from "./json.js";
import type { Image } from "./messages.js";
import type { Job, ShellState, Workspace } from "./workspace.js";

/** The part of the Standard Schema interface that Cinch uses. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

export type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly ValidationIssue[] };

export interface ValidationIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type Schema<Input> = StandardSchema<Input> | JsonSchema;

/** What a call may do. Policy, parallelism, undo and crash recovery all follow from this. */
export type Effect =
  | { kind: "read"; path: string }
  | { kind: "write"; path: string }
  /**
   * `escalate` is the model's reason for needing more than the sandbox gives. `shell` is what earlier commands left
   * for this one. With `job`, the command is input for that job.
   */
  | { kind: "exec"; command: string; escalate?: string; shell?: ShellState; job?: string }
  | { kind: "net"; host: string }
  | { kind: "agent"; readOnly: boolean }
  /** `ask` is for code that the program did not write, such as an MCP server. */
  | { kind: "opaque"; approval: "allow" | "ask" };

export interface Todo {
  text: string;
  status: "pending" | "in_progress" | "completed";
}

export interface FileDiff {
  path: string;
  /** Unified diff hunks, with no file header. */
  patch: string;
  added: number;
  removed: number;
}

/** How a result is shown to people. */
export type View =
  | { kind: "text"; text: string }
  | { kind: "diff"; files: FileDiff[] }
  | { kind: "terminal"; command: string; output: string; exitCode?: number }
  | { kind: "checklist"; todos: Todo[] };

export interface ToolResult {
  /** What the model reads. */
  content: string;
  isError?: boolean;
  images?: Image[];
  view?: View;
  /** A file that holds more of the output than `content` does. */
  outputFile?: string;
  /** The files that the call changed, relative to the working folder. */
  changed?: string[];
  /** It may have changed more than `changed` lists. */
  uncertain?: boolean;
  /** A fingerprint of each file whose content the model now knows, by absolute path. */
  seen?: Record<string, string>;
  /** The state that the session's next command starts from, when this call changed it. */
  shell?: ShellState;
  /** The job that the result tells of. */
  job?: Job;
}

/** A question for the user. The call is dispatched again once it has an answer. */
export interface Ask {
  /** The asker picks one that is unique within its call. In events and outcomes it is unique in the session. */
  id: string;
  kind: "approval" | "question";
  question: string;
  reason?: string;
  /** The exact command or diff at stake. */
  view?: View;
  /**
   * The answers on offer. An approval takes `yes` and `no`, and where listed `always` and `network`;
   * any other text is a no with words for the model. A question takes any text.
   */
  options?: string[];
  /** The files that the call has changed so far, as a sub-agent may have. */
  changed?: string[];
  /** The tool whose call waits, and that call's arguments. Cinch fills these in. */
  tool?: string;
  arguments?: JsonObject;
}

export interface ToolContext {
  readonly callId: string;
  readonly signal: AbortSignal;
  readonly workspace: Workspace;
  /** The most characters of `content` that reach the model uncut. */
  readonly outputLimit: number;
  /** The `shell` of the call's effect, in which it was judged. */
  readonly shell?: ShellState;
  /** Shows output to the user while the call runs. */
  progress(text: string): void;
  /** The answer to the `Ask` with this id, if this call returned one earlier. */
  answerTo(id: string): string | undefined;
  /** The fingerprint that the file had when the model last saw it. */
  seen(absolutePath: string): string | undefined;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: Schema<Input>;
  /** Accepted when called, but not described to the model. */
  hidden?: boolean;
  /** Pure. Without it the call is opaque. */
  effects?(input: Input, shell?: ShellState): Effect[];
  /** What the call is about in a few words, such as its path or command. */
  title?(input: Input): string;
  /** What the call would change, shown with an approval. Changes nothing, and throws when the call would fail. */
  preview?(input: Input, context: ToolContext): Promise<View | undefined>;
  /** A thrown error becomes a failed result. */
  run(input: Input, context: ToolContext): Promise<ToolResult | Ask>;
}

export function isAsk(value: ToolResult | Ask): value is Ask {
  return "question" in value;
}

export function failure(content: string): ToolResult {
  return { content, isError: true };
}

/** Stands for a long result that equals the last one that was shown in full. */
export const SAME_AS_BEFORE = "(The same result as before.)";
