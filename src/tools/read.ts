import type { Tool } from "../core/tool.js";
import { defineTool } from "./define.js";

export interface ReadInput {
  path: string;
  offset?: number;
  limit?: number;
}

export const readTool: Tool<ReadInput> = defineTool<ReadInput>({
  name: "read",
  description: "Read a file from line offset, or list a folder.",
  input: {
    type: "object",
    properties: { path: { type: "string" }, offset: { type: "integer" }, limit: { type: "integer" } },
    required: ["path"],
  },
  effects: ({ path }) => [{ kind: "read", path }],
  title: ({ path, offset = 1 }) => (offset > 1 ? `${path}:${offset}` : path),
  run: async (input, context) => (await import("./files/reading.js")).readPath(input, context),
});
