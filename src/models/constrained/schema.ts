import { isJsonObject, type JsonSchema } from "../../core/json.js";
import type { Choices } from "../../core/model.js";
import { propertiesOf } from "../recovery/coerce.js";
import { ANSWER } from "./answer.js";

/** One call of any tool, or the final answer. */
export function replySchema({ tools, mayAnswer }: Choices): JsonSchema {
  const calls = tools.map(({ name, parameters }) => callSchema(name, shapeOf(parameters)));
  const answer = callSchema(ANSWER, objectOf({ text: { type: "string" } }));
  return { anyOf: mayAnswer ? [...calls, answer] : calls };
}

function callSchema(name: string, input: JsonSchema): JsonSchema {
  return objectOf({ name: { const: name }, arguments: input });
}

function objectOf(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

/** Only the shape: bounds, patterns and references break servers' grammars, and calls are validated in full later. */
function shapeOf(schema: JsonSchema): JsonSchema {
  const { type, items, properties, required = [] } = schema;
  const choices = schema.anyOf ?? schema.oneOf;
  if (isJsonObject(properties)) {
    const shapes = Object.entries(propertiesOf(schema)).map(([name, property]) => [name, shapeOf(property)]);
    return { ...objectOf(Object.fromEntries(shapes)), required };
  }
  if (Array.isArray(choices)) return { anyOf: choices.filter(isJsonObject).map(shapeOf) };
  if (isJsonObject(items)) return { type, items: shapeOf(items) };
  return Object.fromEntries(Object.entries(schema).filter(([key]) => ["type", "enum", "const"].includes(key)));
}
