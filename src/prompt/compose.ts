import type { Message } from "../core/messages.js";
import type { Model, ToolSchema } from "../core/model.js";

export interface PromptInputs {
  model: Model;
  /** The tools on offer. */
  tools: ToolSchema[];
  /** Replaces the default system prompt. */
  system: string | undefined;
  shell: string;
  /** Whether a small model gets a worked example. */
  grounding: boolean;
}

export function composePrompt({ system, tools }: PromptInputs): {
  system: string;
  tools: ToolSchema[];
  example: Message[];
} {
  return { system: system ?? "PLACEHOLDER", tools, example: [] };
}
