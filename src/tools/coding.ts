import type { Model } from "../core/model.js";
import type { Tool } from "../core/tool.js";

export interface CodingToolOptions {
  /** Exactly these, whatever the model. An unknown name throws. */
  only?: readonly string[];
  without?: readonly string[];
}

export function codingTools(_options: CodingToolOptions = {}): Tool[] {
  return []; // PLACEHOLDER
}

/** Whether the model is told of this tool. Any tool that is not built in is offered unless it is `hidden`. */
export function isOffered(tool: Tool, _model: Model): boolean {
  return !tool.hidden; // PLACEHOLDER
}
