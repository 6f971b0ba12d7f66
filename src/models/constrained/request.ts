import { isJsonObject, type JsonSchema } from "../../core/json.js";
import type { Message } from "../../core/messages.js";
import type { Model, ModelRequest, ToolSchema } from "../../core/model.js";
import { propertiesOf, requiredOf } from "../recovery/coerce.js";
import { ANSWER } from "./answer.js";
import { replySchema } from "./schema.js";

interface Notation {
  instructions: string;
  call(json: string): string;
  answer(text: string): string;
}

const HELD_TO_SCHEMA: Notation = {
  instructions: `${ANSWER}(text): Give the final answer.\nReply with one JSON call at a time.`,
  call: (json) => json,
  answer: (text) => JSON.stringify({ name: ANSWER, arguments: { text } }),
};

const FREE_TEXT: Notation = {
  instructions:
    'To use a tool, write <tool_call>{"name": "NAME", "arguments": {…}}</tool_call> and stop. Give the final answer as plain text.',
  call: (json) => `<tool_call>${json}</tool_call>`,
  answer: (text) => text,
};

/** The same request with no native tools in it: they are in the prompt, and calls and results are plain turns. */
export function describeTools(request: ModelRequest, model: Model): ModelRequest {
  const { tools } = request;
  const isHeld = model.traits?.schemas === true && tools.length > 0 && !tools.some(({ name }) => name === ANSWER);
  const notation = isHeld ? HELD_TO_SCHEMA : FREE_TEXT;
  const manual = tools.length > 0 ? ["Tools:", ...tools.map(toolLine), notation.instructions].join("\n") : "";
  return {
    ...request,
    system: [request.system, manual].filter(Boolean).join("\n\n"),
    messages: asPlainTurns(request.messages, notation),
    tools: [],
    format:
      request.format ?? (isHeld ? replySchema(request.choices ?? { tools: [...tools], mayAnswer: true }) : undefined),
  };
}

function toolLine({ name, description, parameters }: ToolSchema): string {
  return `${name}(${fields(parameters)}): ${description}`;
}

function fields(schema: JsonSchema): string {
  const required = requiredOf(schema);
  return Object.entries(propertiesOf(schema))
    .map(([name, property]) => {
      const type = typeName(property);
      const hint = typeof property.description === "string" ? ` (${property.description})` : "";
      return `${name}${required.includes(name) ? "" : "?"}${type === "string" ? "" : `: ${type}`}${hint}`;
    })
    .join(", ");
}

function typeName(schema: JsonSchema): string {
  if (Array.isArray(schema.enum)) return schema.enum.join("|");
  if (isJsonObject(schema.items)) return `[${typeName(schema.items)}]`;
  return isJsonObject(schema.properties) ? `{${fields(schema)}}` : String(schema.type ?? "any");
}

/** The JSON has no spaces: some conversions split a space from the quote after it, and the model then writes stray marks. */
function asPlainTurns(messages: readonly Message[], notation: Notation): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    if (message.role === "assistant") {
      const calls = message.calls.map(({ name, arguments: input }) =>
        notation.call(JSON.stringify({ name, arguments: input })),
      );
      const text = calls.length > 0 ? [message.text, ...calls].join("\n").trim() : notation.answer(message.text);
      turns.push({ role: "assistant", text, reasoning: message.reasoning, calls: [] });
      continue;
    }
    const text = message.role === "tool" ? `<tool_response>${message.text}</tool_response>` : message.text;
    const earlier = turns.at(-1)?.role === "user" ? turns.pop() : undefined;
    const images = [...((earlier?.role === "user" && earlier.images) || []), ...(message.images ?? [])];
    turns.push({
      role: "user",
      text: earlier ? `${earlier.text}\n\n${text}` : text,
      ...(images.length > 0 && { images }),
    });
  }
  return turns;
}
