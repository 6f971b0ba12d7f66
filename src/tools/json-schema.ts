import { Validator } from "@cfworker/json-schema";
import type { JsonSchema } from "../core/json.js";
import type { Validation } from "../core/tool.js";

const validators = new WeakMap<JsonSchema, Validator>();

/** Errors with these keywords only say that something inside failed, which is reported too. */
const WRAPPERS = new Set(["properties", "items", "$ref", "allOf", "false"]);

export function validateJson(schema: JsonSchema, value: unknown): Validation<unknown> {
  // The validator writes into the schema that it is given.
  const validator = validators.get(schema) ?? new Validator(structuredClone(schema), "2019-09", false);
  validators.set(schema, validator);
  try {
    const { valid, errors } = validator.validate(value);
    if (valid) return { value };
    const telling = errors.filter(({ keyword }) => !WRAPPERS.has(keyword));
    const issues = (telling.length > 0 ? telling : errors).map(({ error, instanceLocation }) => ({
      message: error.replace(/^Instance /, "").replace(/\.$/, ""),
      path: instanceLocation.split("/").slice(1),
    }));
    return { issues };
  } catch (error) {
    // A pattern in another language's dialect is the schema's fault, and must not make its tool unusable.
    if (error instanceof SyntaxError) return { value };
    throw error;
  }
}
