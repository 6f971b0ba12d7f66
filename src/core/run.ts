import type { Log } from "./log.js";
import type { ToolCall } from "./messages.js";
import type { Model } from "./model.js";
import type { Ending } from "./outcome.js";
import type { Ask, Effect, Tool, ToolContext, ToolResult } from "./tool.js";

/** A call that has been validated. */
export interface Action {
  call: ToolCall;
  tool: Tool;
  input: unknown;
  effects: Effect[];
  /** Nothing that it does can change a file: reads, commands that only read, and read-only sub-agents. */
  readOnly: boolean;
}

export interface Toolbox {
  /** The action, or a failed result that tells the model how to correct the call. */
  prepare(call: ToolCall): Promise<Action | ToolResult>;
}

/** A layer widens or narrows a call's rights by passing on another `workspace`. */
export interface CallContext extends ToolContext {
  readonly log: Log;
}

export type Dispatch = (action: Action, context: CallContext) => Promise<ToolResult | Ask>;

/** Returns an ending, or nothing to go round again. The only seam that adds messages. */
export type Step = (run: Run) => Promise<Ending | undefined>;

export type Layer<Seam> = (next: Seam) => Seam;

/** All that the loop knows. It never gains settings or services: layers close over what they need. */
export interface Run {
  readonly log: Log;
  readonly model: Model;
  readonly tools: Toolbox;
  readonly dispatch: (action: Action) => Promise<ToolResult | Ask>;
  readonly signal: AbortSignal;
}

export function isAction(value: Action | ToolResult): value is Action {
  return "tool" in value;
}

/** The first layer is the outermost. */
export function stack<Seam>(layers: readonly (Layer<Seam> | false | undefined)[], innermost: Seam): Seam {
  return layers.reduceRight<Seam>((next, layer) => (layer ? layer(next) : next), innermost);
}
