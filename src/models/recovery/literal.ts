import type { Json, JsonObject } from "../../core/json.js";

export interface Parsed<Value> {
  value: Value;
  /** The index just past what was read. */
  end: number;
}

interface Cursor {
  readonly text: string;
  at: number;
  depth: number;
}

const MAX_DEPTH = 64;
/** Gemma's quotes, inside which a backslash is only a backslash. */
const RAW_QUOTES = ['<|"|>', "<escape>"];
const QUOTES = [...RAW_QUOTES, '"""', "'''", '"', "'", "`"];
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };
const WORDS = new Map<string, Json>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["True", true],
  ["False", false],
  ["None", null],
]);
/** Where a missing closing bracket is forgiven: at the end, or at the tag that ends the call. */
const CALL_END = /$|<\/|<\|(?!"\|>)|<｜|<tool_call\||<end_|```/y;

/** Matches a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text) ?? undefined;
}

/**
 * Reads one value as models write them: JSON, Python's literals and keyword arguments, or Gemma's, with their usual
 * slips. A string that never ends is refused, because half a command or file must not pass for the whole.
 */
export function readLiteral(text: string, at = 0): Parsed<Json> | undefined {
  const cursor = { text, at, depth: 0 };
  const value = readValue(cursor, "");
  return value === undefined ? undefined : { value, end: cursor.at };
}

/** The value that a text holds with nothing after it but stray closing brackets. */
export function parseLiteral(text: string): Json | undefined {
  const parsed = readLiteral(text);
  return parsed && /^[\s\]}]*$/.test(text.slice(parsed.end)) ? parsed.value : undefined;
}

function take(cursor: Cursor, pattern: RegExp): string | undefined {
  const found = matchAt(pattern, cursor.text, cursor.at)?.[0];
  cursor.at += found?.length ?? 0;
  return found;
}

function readValue(cursor: Cursor, closer: string): Json | undefined {
  take(cursor, /\s*/y);
  const bracket = take(cursor, /[{([]/y);
  if (bracket) {
    if (++cursor.depth > MAX_DEPTH) return undefined;
    const value = bracket === "[" ? readList(cursor) : readObject(cursor, bracket === "{" ? "}" : ")");
    cursor.depth--;
    return value;
  }
  const quote = quoteAt(cursor);
  if (quote) return readString(cursor, quote, `,${closer}`);
  const word = take(cursor, /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|[A-Za-z]+/y);
  if (word === undefined) return undefined;
  return /^[-\d]/.test(word) ? Number(word) : WORDS.get(word);
}

function closes(cursor: Cursor, closer: string): boolean {
  take(cursor, /[\s,]*/y);
  if (cursor.text[cursor.at] !== closer) return matchAt(CALL_END, cursor.text, cursor.at) !== undefined;
  cursor.at++;
  return true;
}

function readList(cursor: Cursor): Json[] | undefined {
  const items: Json[] = [];
  while (!closes(cursor, "]")) {
    const item = readValue(cursor, "]");
    if (item === undefined) return undefined;
    items.push(item);
  }
  return items;
}

function readObject(cursor: Cursor, closer: string): JsonObject | undefined {
  const entries: [string, Json][] = [];
  while (!closes(cursor, closer)) {
    const quote = quoteAt(cursor);
    const key = quote ? readString(cursor, quote, ":=") : take(cursor, /[\p{L}\p{N}_$][\p{L}\p{N}_$ .-]*/uy)?.trim();
    if (key === undefined || !take(cursor, /\s*[:=]/y)) return undefined;
    const value = readValue(cursor, closer);
    if (value === undefined) return undefined;
    entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}

function quoteAt({ text, at }: Cursor): string | undefined {
  return QUOTES.find((quote) => text.startsWith(quote, at));
}

/** A quote that none of `followers` comes after is one that the model forgot to escape. */
function readString(cursor: Cursor, quote: string, followers: string): string | undefined {
  const { text } = cursor;
  const isRaw = RAW_QUOTES.includes(quote);
  const start = cursor.at + quote.length;
  let strayQuotes = 0;
  for (let at = start; at < text.length; at++) {
    if (text[at] === "\\" && !isRaw) at++;
    else if (text.startsWith(quote, at)) {
      cursor.at = at + quote.length;
      take(cursor, /\s*/y);
      const mayEnd = followers.includes(text[cursor.at] ?? "") || matchAt(CALL_END, text, cursor.at);
      if (isRaw) return text.slice(start, at);
      if (mayEnd && strayQuotes % 2 === 0) return decodeEscapes(text.slice(start, at));
      strayQuotes++;
    }
  }
  return undefined;
}

/** An escape that JSON lacks, such as a pattern's `\d`, stays as it was written. */
export function decodeEscapes(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|([ntrbf"'`\\/]))/g, (_, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );
}
