import { oneLine } from "../core/text.js";
import type { AttachOptions } from "./named-files.js";

/** A word that can only be a name in code: snake_case, CONSTANT_CASE or camelCase. */
const SYMBOL = /(?<![\w./-])[A-Za-z]\w{0,60}?(?:_[A-Za-z\d]|(?<=[a-z])[A-Z])\w{0,60}(?![\w/]|\.\w)/g;
const MOST_SYMBOLS = 4;
const MOST_MATCHES = 8;
const SEARCH_MS = 1500;

export interface Sightings {
  /** The lines, as a search shows them. */
  text: string;
  paths: string[];
}

/** Where the names in a request occur, unless they are too common for a short list to be the whole truth. */
export async function findSymbols(request: string, options: AttachOptions): Promise<Sightings | undefined> {
  const { workspace, mayRead } = options;
  const symbols = [...new Set(request.match(SYMBOL))].slice(0, MOST_SYMBOLS);
  if (symbols.length === 0) return undefined;
  const signal = AbortSignal.any([options.signal, AbortSignal.timeout(SEARCH_MS)]);
  const pattern = `\\b(?:${symbols.join("|")})\\b`;
  const found = await workspace.search({ pattern, limit: MOST_MATCHES, signal }).catch(() => undefined);
  if (!found || found.more) return undefined;
  const verdicts = await Promise.all(
    found.items.map(({ path }) => workspace.access("read", path).decision === "allow" && mayRead(path)),
  );
  const matches = found.items.filter((_, index) => verdicts[index]);
  if (matches.length === 0) return undefined;
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${oneLine(text, 120)}`);
  return { text: `Search results:\n${lines.join("\n")}`, paths: [...new Set(matches.map(({ path }) => path))] };
}
