import { isJsonObject } from "../core/json.js";
import type { ToolSchema } from "../core/model.js";

/** The paths that make sense for the next call. A list that is missing rules nothing out. */
export interface SensiblePaths {
  toRead?: string[];
  toEdit?: string[];
  toWrite?: string[];
}

const PATHS_OF = new Map<string, keyof SensiblePaths>([
  ["read", "toRead"],
  ["grep", "toRead"],
  ["edit", "toEdit"],
  ["write", "toWrite"],
]);

/** The tools with their `path` held to real choices. One that has none left is dropped. */
export function withPathChoices(tools: readonly ToolSchema[], paths: SensiblePaths): ToolSchema[] {
  return tools.flatMap((tool) => {
    const kind = PATHS_OF.get(tool.name);
    const choices = kind && paths[kind];
    const { properties } = tool.parameters;
    if (!choices || !isJsonObject(properties) || !properties.path) return tool;
    const parameters = { ...tool.parameters, properties: { ...properties, path: { enum: choices } } };
    return choices.length > 0 ? { ...tool, parameters } : [];
  });
}
