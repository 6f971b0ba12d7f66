import { extname } from "node:path";
import { Script } from "node:vm";

/** What a function's body cannot hold. A module that has other such forms is judged by its brackets. */
const MODULE_SYNTAX = /^#!.*|^import .*["'];?$|^export (?=const|let|class|function|async)/gm;

const parseYaml = async (text: string): Promise<unknown> => (await import("yaml")).parse(text, { logLevel: "error" });
/** Compiles it, and runs nothing. */
const parseScript = (text: string): unknown =>
  new Script(`async function module() {${text.replace(MODULE_SYNTAX, "")}\n}`);

const PARSERS: Record<string, (text: string) => unknown> = {
  ".json": JSON.parse,
  ".toml": async (text) => (await import("smol-toml")).parse(text),
  ".yaml": parseYaml,
  ".yml": parseYaml,
  ".js": parseScript,
  ".cjs": parseScript,
  ".mjs": parseScript,
};
const PROSE = /^(?:\.md|\.markdown|\.txt|\.rst|\.csv|\.tsv|)$/;

export function isCode(path: string): boolean {
  return /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|c|h|cc|cpp|cs|rb|php|swift|lua|sh|bash)$/i.test(path);
}

export async function isMalformedData(path: string, text: string): Promise<boolean> {
  return !isCode(path) && extname(path).toLowerCase() in PARSERS && !(await parses(path, text));
}

/** False also for a kind of file that there is no parser for. */
async function parses(path: string, text: string): Promise<boolean> {
  const parse = PARSERS[extname(path).toLowerCase()];
  try {
    await parse?.(text);
    return parse !== undefined;
  } catch {
    return false;
  }
}

/** Whether a change spoils a file that parsed, or leaves more of its brackets unpaired. */
export async function breaksSyntax(path: string, before: string, after: string): Promise<boolean> {
  if (await parses(path, before)) return !(await parses(path, after));
  return !PROSE.test(extname(path).toLowerCase()) && unpaired(after) > unpaired(before);
}

function unpaired(text: string): number {
  const times = (mark: string): number => text.split(mark).length;
  return Math.abs(times("(") - times(")")) + Math.abs(times("[") - times("]")) + Math.abs(times("{") - times("}"));
}

/** JSON with one entry to a line, given the commas that an added or removed entry calls for. */
export async function withCommasMended(path: string, text: string): Promise<string> {
  if (extname(path).toLowerCase() !== ".json" || (await parses(path, text))) return text;
  const mended = text.replace(/,(?=[ \t]*\n\s*[\]}])/g, "").replace(/(?<=[^\s,:[{])(?=[ \t]*\n\s*[^\s\]},:])/g, ",");
  return (await parses(path, mended)) ? mended : text;
}
