import type { Tool } from "../core/tool.js";
import { defineTool } from "./define.js";
import { planned } from "./editing/planned.js";

export interface WriteInput {
  path: string;
  content: string;
}

export const writeTool: Tool<WriteInput> = defineTool<WriteInput>({
  name: "write",
  description: "Create a file, or replace one you have read.",
  input: {
    type: "object",
    properties: { path: { type: "string" }, content: { type: "string" } },
    required: ["path", "content"],
  },
  effects: ({ path }) => [{ kind: "write", path }],
  title: ({ path }) => path,
  ...planned(async () => (await import("./editing/plan-write.js")).planWrite),
});
