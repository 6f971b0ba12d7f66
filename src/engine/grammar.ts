import { isJsonObject, type Json, type JsonObject, type JsonSchema } from "../core/json.js";

/** Spacing is one optional blank, so a model cannot fill its reply with white space. */
const SHARED_RULES = String.raw`gap ::= " "?
character ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" character* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
member ::= string ":" gap value
object ::= "{" (member ("," gap member)*)? "}"
array ::= "[" (value ("," gap value)*)? "]"
value ::= object | array | string | number | boolean | null`;

const SIMPLE_TYPES = ["string", "integer", "number", "boolean", "null"];

/** llama.cpp expands a counted repetition into as many rules, and refuses large counts. */
const LARGEST_COUNT = 200;

/**
 * A GBNF grammar for the JSON that fits a schema, with properties in the schema's order. The engine's own converter
 * makes every property required and knows no `anyOf`. Patterns and ranges are left to validation.
 */
export function grammarFor(root: JsonSchema): string {
  const rules: string[] = [];
  const named = new Map<JsonObject, string>();

  function define(body: () => string, schema?: JsonObject): string {
    const index = rules.push("") - 1;
    if (schema) named.set(schema, `rule${index}`);
    rules[index] = `rule${index} ::= ${body()}`;
    return `rule${index}`;
  }

  function ruleFor(given: unknown): string {
    const schema = dereference(given, root);
    if (!schema) return "value";
    return named.get(schema) ?? define(() => alternatives(schema).join(" | ") || "value", schema);
  }

  function alternatives(schema: JsonObject): string[] {
    if (schema.const !== undefined) return [literal(schema.const)];
    if (Array.isArray(schema.enum)) return schema.enum.map(literal);
    const choices = schema.anyOf ?? schema.oneOf ?? listOf(schema.allOf).slice(0, 1);
    if (!schema.properties && listOf(choices).length > 0) return listOf(choices).map(ruleFor);
    return [schema.type ?? (schema.properties ? "object" : [])].flat().map((type) => {
      if (type === "object") return objectOf(schema);
      if (type === "array") return arrayOf(schema);
      return SIMPLE_TYPES.find((simple) => simple === type) ?? "value";
    });
  }

  function objectOf({ properties, required, additionalProperties }: JsonObject): string {
    const entries = Object.entries(isJsonObject(properties) ? properties : {});
    if (entries.length === 0) {
      if (additionalProperties === false || (properties && !additionalProperties)) return '"{}"';
      const member = `string ":" gap ${ruleFor(additionalProperties)}`;
      return `"{" (${member} ("," gap ${member})*)? "}"`;
    }
    // Built from the last property back: `rest` may follow an earlier property, `first` may open the object.
    let rest = "";
    let first: string[] = [];
    let mayBeEmpty = true;
    for (const [name, property] of entries.reverse()) {
      const member = `${literal(name)} ":" gap ${ruleFor(property)}`;
      const needed = listOf(required).includes(name);
      first = [`${member} ${rest}`, ...(needed ? [] : first)];
      mayBeEmpty &&= !needed;
      rest = define(() => `("," gap ${member})${needed ? "" : "?"} ${rest}`);
    }
    return `"{" (${first.join(" | ")})${mayBeEmpty ? "?" : ""} "}"`;
  }

  function arrayOf({ items, prefixItems, minItems, maxItems }: JsonObject): string {
    if (maxItems === 0) return '"[]"';
    const item = ruleFor(prefixItems ? undefined : items);
    const least = countOf(minItems) ?? 0;
    const most = countOf(maxItems);
    const more = `("," gap ${item}){${Math.max(0, least - 1)},${most === undefined ? "" : most - 1}}`;
    return `"[" (${item} ${most === 1 ? "" : more})${least > 0 ? "" : "?"} "]"`;
  }

  const start = ruleFor(root);
  return [`root ::= ${start}`, ...rules, SHARED_RULES, ""].join("\n");
}

/** Follows `$ref`s within the schema. Nothing, for one that leads elsewhere or in a circle. */
function dereference(given: unknown, root: JsonSchema): JsonObject | undefined {
  const seen = new Set<unknown>();
  let schema = given;
  while (isJsonObject(schema) && typeof schema.$ref === "string") {
    if (seen.has(schema) || !/^#(\/|$)/.test(schema.$ref)) return undefined;
    seen.add(schema);
    const keys = schema.$ref.split("/").slice(1);
    schema = keys.reduce<unknown>((node, key) => (isJsonObject(node) ? node[key] : undefined), root);
  }
  return isJsonObject(schema) ? schema : undefined;
}

/** A value's JSON text as a GBNF string, whose escapes for quotes and backslashes are JSON's own. */
function literal(value: Json): string {
  return JSON.stringify(JSON.stringify(value));
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function countOf(value: Json | undefined): number | undefined {
  return typeof value === "number" && Number.isInteger(value) && value <= LARGEST_COUNT ? value : undefined;
}
