import type { Word as SyntaxWord, WordPart } from "unbash";
import { UNKNOWN, type Word } from "./words.js";

/** Every value that the command may have given each variable so far. */
export type Variables = Map<string, string[]>;

const MOST_VALUES = 64;
const LONGEST_GUESS = 4096;

const PRESET: ReadonlyMap<string, string> = new Map([
  ["HOME", "~"],
  ["USERPROFILE", "~"],
  ["PWD", "."],
  ["TMPDIR", "/tmp"],
  ["USER", "user"],
  ["IFS", " "],
]);

/** Substitutions whose output is plain from their text. */
const PREDICTABLE: [RegExp, string][] = [
  [/^pwd$/, "."],
  [/^whoami$/, "user"],
  [/^mktemp( -d)?$/, "/tmp/made-by-mktemp"],
  [/^(?:which|command -v|echo) ([\w./~-]+)$/, "$1"],
];

/**
 * The words that this one may become. A variable gives one for each value that it may hold, so that a hazard
 * is found if any of them has it.
 */
export function expand(word: SyntaxWord, variables: Variables, splits = true): Word[] {
  const parts = word.parts;
  if (!parts) return [{ value: word.value, raw: word.text, known: true }];
  const known = parts.every(isCertain);
  const values = combine(parts, variables);
  const isSplit = splits && parts.some((part) => !isCertain(part) && part.type !== "DoubleQuoted");
  const fields = isSplit ? values.flatMap((value) => value.split(/\s+/).filter(Boolean)) : values;
  return (fields.length > 0 ? fields : [UNKNOWN])
    .slice(0, MOST_VALUES)
    .map((value) => ({ value, raw: word.text, known }));
}

export function assign(variables: Variables, name: string, values: string[]): void {
  const all = [...new Set([...(variables.get(name) ?? []), ...values])];
  variables.set(name, bounded(all));
}

function isCertain(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isCertain);
  return part.type === "Glob" || part.type === "Literal" || part.type.endsWith("Quoted");
}

function bounded(values: string[]): string[] {
  return values.length > MOST_VALUES ? [...values.slice(0, MOST_VALUES - 1), UNKNOWN] : values;
}

function combine(parts: readonly WordPart[], variables: Variables): string[] {
  return parts.reduce(
    (starts, part) => {
      const ends = valuesOfPart(part, variables);
      return bounded(starts.flatMap((start) => ends.map((end) => start + end)));
    },
    [""],
  );
}

function valuesOfPart(part: WordPart, variables: Variables): string[] {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "Glob":
    case "ExtendedGlob":
      return [part.text];
    case "DoubleQuoted":
    case "LocaleString":
      return combine(part.parts, variables);
    case "SimpleExpansion":
      return lookUp(part.text.slice(1), variables);
    case "ParameterExpansion": {
      const { operation, prefix, index, parameter } = part;
      if (prefix || index || (operation && operation.type !== "Default")) return [UNKNOWN];
      const values = lookUp(parameter, variables);
      if (!operation || operation.operator.endsWith("?")) return values;
      return [...values, ...expand(operation.operand, variables, false).map(({ value }) => value)];
    }
    case "CommandExpansion": {
      const command = part.text.slice(part.text.startsWith("`") ? 1 : 2, -1).trim();
      const row = PREDICTABLE.find(([pattern]) => pattern.test(command));
      return [row ? command.replace(...row) : UNKNOWN];
    }
    case "BraceExpansion":
      return /^\{[^{}$`'"\\]*\}$/.test(part.text) ? bounded(part.text.slice(1, -1).split(",")) : [UNKNOWN];
    case "ArithmeticExpansion":
      return ["0"];
    case "ProcessSubstitution":
      return ["/dev/fd/63"];
  }
}

function lookUp(name: string, variables: Variables): string[] {
  const values = variables.get(name) ?? [PRESET.get(name) ?? UNKNOWN];
  // `x=$x$x`, repeated, would otherwise double the work with each line.
  return values.map((value) => (value.length > LONGEST_GUESS ? UNKNOWN : value));
}
