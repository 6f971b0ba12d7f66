import fc from "fast-check";
import { expect, test } from "vitest";
import { grammarFor } from "../../src/engine/grammar.js";

/** Reads GBNF by writing its rules out as one regular expression, with recursion cut off at a small depth. */
function matcher(schema: Record<string, unknown>) {
  const lines = grammarFor(schema).trim().split("\n");
  const rules = new Map(lines.map((line) => line.split(" ::= ") as [string, string]));
  function expand(name: string, within: string[]): string {
    if (within.filter((outer) => outer === name).length >= 2) return "(?!)";
    const body = rules.get(name).replace(/"(?:\\.|[^"])*"|\[(?:\\.|[^\]])*\]|\{[\d,]+\}|[a-z]\w*|[ (]/g, (token) => {
      if (token[0] === '"') return `(?:${JSON.parse(token).replace(/[^\w]/g, "\\$&")})`;
      if (/^[a-z]/.test(token)) return expand(token, [...within, name]);
      return { " ": "", "(": "(?:" }[token] ?? token;
    });
    return `(?:${body})`;
  }
  const pattern = new RegExp(`^${expand("root", [])}$`);
  return (value: unknown) => pattern.test(typeof value === "string" ? value : JSON.stringify(value));
}

const call = (name: string, properties: object, required: string[]) => ({
  type: "object",
  properties: { name: { const: name }, arguments: { type: "object", properties, required } },
  required: ["name", "arguments"],
});

test("a call names a tool and carries that tool's arguments", () => {
  const fits = matcher({
    anyOf: [call("read", { path: { type: "string" }, limit: { type: "integer" } }, ["path"]), call("stop", {}, [])],
  });
  expect(fits({ name: "read", arguments: { path: 'a "b"\n\\é' } })).toBe(true);
  expect(fits('{"name": "read", "arguments": {"path": "a", "limit": 3}}')).toBe(true);
  expect(fits({ name: "stop", arguments: {} })).toBe(true);
  expect(fits({ name: "read", arguments: {} })).toBe(false);
  expect(fits({ name: "read", arguments: { path: "a", limit: 1.5 } })).toBe(false);
  expect(fits({ name: "stop", arguments: { path: "a" } })).toBe(false);
  expect(fits({ name: "other", arguments: {} })).toBe(false);
  expect(fits('{"name":"read","arguments":{"path":"a\nb"}}')).toBe(false);
});

test("an object fits exactly when it has every required property, whatever the names", () => {
  const key = fc.string({ unit: fc.constantFrom("a", '"', "\\", "é", " ", "\n", "|", "#"), minLength: 1 });
  const properties = fc.uniqueArray(fc.tuple(key, fc.boolean(), fc.boolean()), {
    selector: ([name]) => name,
    maxLength: 5,
  });
  const holds = fc.property(properties, (list) => {
    const fits = matcher({
      type: "object",
      properties: Object.fromEntries(list.map(([name]) => [name, { type: "boolean" }])),
      required: list.filter(([, required]) => required).map(([name]) => name),
    });
    const value = Object.fromEntries(list.filter(([, , present]) => present).map(([name]) => [name, true]));
    return fits(value) === list.every(([, required, present]) => present || !required);
  });
  fc.assert(holds, { seed: 1, numRuns: 200 });
});

const tree = { type: "object", properties: { child: { $ref: "#/$defs/tree" } } };
test.each<[Record<string, unknown>, unknown[], unknown[]]>([
  [{ enum: ["a", 1, null] }, ['"a"', 1, null], ['"b"', 2]],
  [{ type: ["number", "null"] }, [-1.5, 1e21, null], [true, "01"]],
  [{ type: "array", items: { type: "integer" } }, [[], [1, 2]], [["1"], "[1,]"]],
  [
    { type: "array", items: { type: "null" }, minItems: 2, maxItems: 3 },
    [[null, null]],
    [[null], [null, null, null, null]],
  ],
  [{ type: "array", items: { type: "null" }, maxItems: 1 }, [[], [null]], [[null, null]]],
  [{ type: "object", additionalProperties: { type: "integer" } }, [{}, { a: 1, b: 2 }], [{ a: "1" }]],
  [{ $ref: "#/$defs/tree", $defs: { tree } }, [{}, { child: {} }], [{ child: 1 }]],
  [{ $ref: "#" }, [1, { a: true }], ["{"]],
  [{}, ['"a"', [1]], ["nothing"]],
])("%j", (schema, good, bad) => {
  const fits = matcher(schema);
  expect(good.filter((value) => !fits(value))).toEqual([]);
  expect(bad.filter(fits)).toEqual([]);
});
