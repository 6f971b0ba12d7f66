import type { Tool } from "../core/tool.js";
import { defineTool } from "./define.js";

interface QuestionInput {
  question: string;
  options?: string[];
}

const ASK_ID = "question";

export const questionTool: Tool<QuestionInput> = defineTool<QuestionInput>({
  name: "question",
  description: "Ask the user what you cannot find out.",
  input: {
    type: "object",
    properties: { question: { type: "string" }, options: { type: "array", items: { type: "string" } } },
    required: ["question"],
  },
  effects: () => [],
  title: ({ question }) => question,
  run({ question, options }, context) {
    const answer = context.answerTo(ASK_ID);
    if (answer === undefined)
      return { id: ASK_ID, kind: "question", question, ...(options?.length ? { options } : {}) };
    return answer.trim() ? `The user answered: ${answer}` : "The user gave no answer.";
  },
});
