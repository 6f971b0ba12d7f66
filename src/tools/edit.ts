import type { Tool } from "../core/tool.js";
import { defineTool } from "./define.js";
import { planned } from "./editing/planned.js";

export interface EditInput {
  path: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

export const editTool: Tool<EditInput> = defineTool<EditInput>({
  name: "edit",
  description: "Replace exact text that occurs once in a file.",
  input: {
    type: "object",
    properties: {
      path: { type: "string" },
      old_string: { type: "string" },
      new_string: { type: "string" },
      replace_all: { type: "boolean" },
    },
    required: ["path", "old_string", "new_string"],
  },
  // A miss shows lines of the file, so a secret one needs the approval that reading it would.
  effects: ({ path }) => [
    { kind: "write", path },
    { kind: "read", path },
  ],
  title: ({ path }) => path,
  ...planned(async () => (await import("./editing/plan-edit.js")).planEdit),
});
