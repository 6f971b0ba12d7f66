import { CinchError } from "../core/errors.js";
import type { JsonSchema } from "../core/json.js";
import type { Schema, StandardSchema, Validation } from "../core/tool.js";

interface Convertible {
  jsonSchema?: { input(options: { target: string }): JsonSchema };
}

function isStandard(schema: Schema<unknown>): schema is StandardSchema {
  return "~standard" in schema;
}

/** The schema as a model is told of it. */
export async function toJsonSchema(schema: Schema<unknown>): Promise<JsonSchema> {
  if (!isStandard(schema)) return schema;
  const { $schema: _dialect, ...converted } = await convert(schema);
  return converted;
}

async function convert(schema: StandardSchema): Promise<JsonSchema> {
  const { vendor, jsonSchema } = schema["~standard"] as StandardSchema["~standard"] & Convertible;
  if (jsonSchema) return jsonSchema.input({ target: "draft-07" });
  if (vendor === "valibot") {
    const valibot = await import("@valibot/to-json-schema");
    const typed = schema as Parameters<typeof valibot.toJsonSchema>[0];
    return { ...valibot.toJsonSchema(typed, { typeMode: "input", errorMode: "ignore" }) };
  }
  throw new CinchError("usage", `This ${vendor} schema cannot describe itself as JSON Schema.`, {
    fix: "Use zod 4.2 or later, valibot, or a plain JSON Schema.",
  });
}

export async function validate(schema: Schema<unknown>, value: unknown): Promise<Validation<unknown>> {
  if (isStandard(schema)) return schema["~standard"].validate(value);
  const { validateJson } = await import("./json-schema.js");
  return validateJson(schema, value);
}

/** Each problem with the path of the value that has it. */
export function describeIssues({ issues = [] }: Validation<unknown>): string {
  const described = issues.slice(0, 5).map(({ path = [], message }) => {
    const keys = path.map((segment) => String(typeof segment === "object" ? segment.key : segment));
    return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
  });
  return described.join("; ");
}
