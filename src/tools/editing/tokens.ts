import { type ByteText, encode } from "./bytes.js";

/** A word, or one other character that is not a space. */
export interface Token {
  text: ByteText;
  start: number;
  end: number;
}

const ODD_SPACES = new Set(["\u00a0", "\u2009", "\u200b", "\u202f"].map(encode));
const TOKEN = /\w+|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^ \t\r\n]/g;
const UNDECODABLE = encode("\ufffd");

const LOOK_ALIKES = new Map(
  Object.entries({ "'": "‘’‚‛", '"': "“”„‟", "-": "‐‑‒–—―−" }).flatMap(([plain, typographic]) =>
    [...typographic].map((character): [ByteText, ByteText] => [encode(character), plain]),
  ),
);

export function* tokensOf(text: ByteText): Generator<Token> {
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (!ODD_SPACES.has(token)) yield { text: token, start: index, end: index + token.length };
  }
}

/** The same for tokens that a model cannot be expected to tell apart. A stray byte is read as U+FFFD. */
export function keyOf({ text }: Token): string {
  if (text < "\x80") return text;
  return text.length === 1 ? UNDECODABLE : (LOOK_ALIKES.get(text) ?? text);
}
