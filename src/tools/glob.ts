import type { Tool } from "../core/tool.js";
import { defineTool } from "./define.js";

export interface GlobInput {
  pattern: string;
  path?: string;
}

export const globTool: Tool<GlobInput> = defineTool<GlobInput>({
  name: "glob",
  description: "Find files by name, as in **/*.ts",
  input: {
    type: "object",
    properties: { pattern: { type: "string" }, path: { type: "string" } },
    required: ["pattern"],
  },
  effects: ({ path }) => [{ kind: "read", path: path || "." }],
  title: ({ pattern, path }) => (path ? `${pattern} in ${path}` : pattern),
  run: async (input, context) => (await import("./files/searching.js")).searchNames(input, context),
});
