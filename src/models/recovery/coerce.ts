import { isJsonObject, type Json, type JsonObject, type JsonSchema } from "../../core/json.js";
import { parseLiteral } from "./literal.js";

/** Other words for a property's name or for one of an enumeration's values. */
export type Synonyms = (word: string) => readonly string[];

const BLANKS: readonly Json[] = ["", "null", "None"];
const BOOLEANS = new Map(Object.entries({ yes: true, no: false, 1: true, 0: false }));

/** A word as it is compared: `oldString`, `old_string` and `Old-String` are one. */
export function plain(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}

export function propertiesOf(schema: JsonSchema): Record<string, JsonSchema> {
  return isJsonObject(schema.properties) ? (schema.properties as Record<string, JsonSchema>) : {};
}

export function requiredOf(schema: JsonSchema): string[] {
  return Array.isArray(schema.required) ? schema.required : [];
}

function choicesOf(schema: JsonSchema): JsonSchema[] {
  const choices = schema.anyOf ?? schema.oneOf;
  return Array.isArray(choices) ? choices.filter(isJsonObject) : [schema];
}

function allows(schema: JsonSchema, type: string): boolean {
  const types = [schema.type ?? type].flat();
  return types.includes(type) || (type === "number" && types.includes("integer"));
}

function typeOf(value: Json): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** The value in the type that the schema asks for, where its meaning is plain. Anything else is left for validation. */
function coerce(value: Json, schema: JsonSchema, synonyms: Synonyms): Json {
  const choices = choicesOf(schema);
  for (const candidate of readings(value)) {
    const fitting = choices.filter((choice) => allows(choice, typeOf(candidate)));
    const [only] = fitting;
    if (only) return fitting.length === 1 ? coerceWithin(candidate, only, synonyms) : candidate;
  }
  return value;
}

function* readings(value: Json): Iterable<Json> {
  yield value;
  if (value === null) return;
  const parsed = typeof value === "string" ? parseLiteral(value.trim()) : undefined;
  if (parsed !== undefined) yield parsed;
  if (typeof value !== "string") yield JSON.stringify(value, null, 2);
  const truth = typeof value === "object" ? undefined : BOOLEANS.get(String(value));
  if (truth !== undefined) yield truth;
  yield [parsed !== undefined && isJsonObject(parsed) ? parsed : value];
}

function coerceWithin(value: Json, schema: JsonSchema, synonyms: Synonyms): Json {
  const { items, enum: options } = schema;
  if (Array.isArray(value)) return isJsonObject(items) ? value.map((item) => coerce(item, items, synonyms)) : value;
  if (isJsonObject(value)) return coerceObject(value, schema, synonyms);
  if (typeof value !== "string" || !Array.isArray(options) || options.includes(value)) return value;
  return options.find((option) => typeof option === "string" && means(value, option, synonyms)) ?? value;
}

function means(word: string, wanted: string, synonyms: Synonyms): boolean {
  return [wanted, ...synonyms(wanted)].some((spelling) => plain(spelling) === plain(word));
}

/** Renames keys, drops the nulls that stand for "not given", and coerces each value. Unknown keys stay. */
export function coerceObject(value: JsonObject, schema: JsonSchema, synonyms: Synonyms): JsonObject {
  const properties = new Map(Object.entries(propertiesOf(schema)));
  const missing = new Set([...properties.keys()].filter((name) => !Object.hasOwn(value, name)));
  const entries = Object.entries(value).flatMap(([key, given]): [string, Json][] => {
    const name = properties.has(key) ? key : ([...missing].find((wanted) => means(key, wanted, synonyms)) ?? key);
    const property = properties.get(name);
    if (!property) return [[key, given]];
    missing.delete(name);
    const takes = (type: string): boolean => choicesOf(property).some((choice) => allows(choice, type));
    const isBlank = given === null ? !takes("null") : BLANKS.includes(given) && !takes("string");
    return isBlank && !requiredOf(schema).includes(name) ? [] : [[name, coerce(given, property, synonyms)]];
  });
  return Object.fromEntries(entries);
}
