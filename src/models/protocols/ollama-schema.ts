import { isJsonObject, type Json, type JsonObject, type JsonSchema } from "../../core/json.js";

/** Ollama drops these, so the model is told of them in words. */
const LIMITS = ["default", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "format", "pattern"];
/** References that name each other would otherwise grow without bound. */
const MAX_INLINED = 200;

/** Every request has the same tools. */
const rewritten = new WeakMap<JsonSchema, JsonObject>();

/** A tool's schema in the keywords that Ollama passes on to the model. */
export function ollamaSchema(root: JsonSchema): JsonObject {
  const schema = rewritten.get(root) ?? rewrite(root);
  rewritten.set(root, schema);
  return schema;
}

function rewrite(root: JsonSchema): JsonObject {
  let inlined = 0;

  function convert(schema: unknown, open: readonly string[]): JsonObject {
    if (!isJsonObject(schema)) return {};
    const { $ref, allOf, ...own } = schema;
    if (typeof $ref === "string") {
      const target = open.includes($ref) || inlined++ >= MAX_INLINED ? undefined : resolve(root, $ref);
      return convert({ ...(target ?? { type: "object" }), ...own }, [...open, $ref]);
    }
    const each = (list: Json | undefined): JsonObject[] | undefined =>
      Array.isArray(list) ? list.map((member) => convert(member, open)) : undefined;
    const limits = LIMITS.filter((key) => isWorthSaying(own[key])).map((key) => `${key} ${JSON.stringify(own[key])}`);
    const converted = {
      type: own.type,
      description:
        [own.description, limits.length > 0 && `(${limits.join(", ")})`].filter(Boolean).join(" ") || undefined,
      enum: own.const === undefined ? own.enum : [own.const],
      anyOf: each(own.anyOf ?? own.oneOf),
      items: own.items === undefined ? undefined : convert(own.items, open),
      properties: isJsonObject(own.properties)
        ? Object.fromEntries(Object.entries(own.properties).map(([name, member]) => [name, convert(member, open)]))
        : undefined,
      required: Array.isArray(own.required) ? own.required : undefined,
    };
    const defined = Object.entries(converted).filter((entry): entry is [string, Json] => entry[1] !== undefined);
    return [...(each(allOf) ?? []), Object.fromEntries(defined)].reduce(merge);
  }

  return { type: "object", properties: {}, ...convert(root, ["#"]) };
}

/** Schema libraries give every integer the bounds of a safe one. */
function isWorthSaying(limit: Json | undefined): boolean {
  return limit !== undefined && (typeof limit !== "number" || Math.abs(limit) < Number.MAX_SAFE_INTEGER);
}

function merge(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first, ...second };
  if (isJsonObject(first.properties) && isJsonObject(second.properties)) {
    merged.properties = { ...first.properties, ...second.properties };
  }
  if (Array.isArray(first.required) && Array.isArray(second.required)) {
    merged.required = [...new Set([...first.required, ...second.required])];
  }
  return merged;
}

function resolve(root: JsonSchema, reference: string): JsonObject | undefined {
  let target: unknown = root;
  for (const key of reference.split("/").slice(1)) {
    target = (target as Record<string, unknown> | undefined)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")];
  }
  return reference.startsWith("#/") && isJsonObject(target) ? target : undefined;
}
