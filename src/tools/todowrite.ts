import type { Todo, Tool } from "../core/tool.js";
import { defineTool } from "./define.js";

export const todowriteTool: Tool<{ todos: Todo[] }> = defineTool<{ todos: Todo[] }>({
  name: "todowrite",
  description: "Set the whole plan for a task of many steps.",
  input: {
    type: "object",
    properties: {
      todos: {
        type: "array",
        items: {
          type: "object",
          properties: {
            text: { type: "string" },
            status: { type: "string", enum: ["pending", "in_progress", "completed"] },
          },
          required: ["text", "status"],
        },
      },
    },
    required: ["todos"],
  },
  effects: () => [],
  run({ todos }) {
    const open = todos.filter(({ status }) => status !== "completed");
    const next = open.find(({ status }) => status === "in_progress") ?? open[0];
    return {
      content: `${todos.length - open.length} of ${todos.length} done.${next ? ` Now: ${next.text}` : ""}`,
      view: { kind: "checklist", todos: todos.map(({ text, status }) => ({ text, status })) },
    };
  },
});
