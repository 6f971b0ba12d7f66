import { escapeRegExp, oneLine } from "../core/text.js";
import type { Match, Workspace } from "../core/workspace.js";
import type { MayRead } from "./grounding.js";
import { keywordsOf, stemsOf } from "./keywords.js";
import type { AttachOptions } from "./named-files.js";
import { asksForCommand, asksToBeTold, asksWhere, impliesChange, quotedIn } from "./slips/requests.js";

/** A word that can only be a name in code: snake_case, CONSTANT_CASE or camelCase. */
const SYMBOL = /(?<![\w./-])[A-Za-z]\w{0,60}?(?:_[A-Za-z\d]|(?<=[a-z])[A-Z])\w{0,60}(?![\w/]|\.\w)/g;
const MOST_TERMS = 8;
/** A term on more lines than this is too common to point anywhere. */
const MOST_MATCHES = 24;
const MOST_LINES_SHOWN = 8;
const MOST_FILES_SHOWN = 3;
const SEARCH_MS = 1500;

/** Files to show, or else lines as a search shows them. */
export type Subject = { paths: string[]; text?: undefined } | { text: string; paths?: undefined };

/** What a request that names no file is about, going by the names and the rare words in it. */
export async function findSubject(request: string, options: AttachOptions): Promise<Subject | undefined> {
  const ofAKind = await filesOfAKind(request, options);
  if (ofAKind) return ofAKind;
  const names = [...new Set([...(request.match(SYMBOL) ?? []), ...quotedIn(request)])].slice(0, MOST_TERMS);
  const named = (await search(names.map(wholeWord), options)).flat();
  const defining = named.filter(({ text }) => names.some((name) => defines(text, name)));
  const matches = defining.length > 0 && /\b(?:defin|declar|implement)/i.test(request) ? defining : named;
  const paths = [...new Set(matches.map(({ path }) => path))];
  if (paths.length === 1 || (paths.length > 1 && paths.length <= MOST_FILES_SHOWN && impliesChange(request))) {
    return asksWhere(request) && matches.length <= MOST_LINES_SHOWN ? listed(matches) : { paths };
  }
  if (matches.length > 0) return matches.length <= MOST_LINES_SHOWN ? listed(matches) : undefined;
  const isAboutText = !asksForCommand(request) && (impliesChange(request) || asksToBeTold(request));
  return isAboutText ? likeliestFile(request, options) : undefined;
}

/** Told to move "the CSV files", a small model misses one or makes one up. */
async function filesOfAKind(request: string, { workspace, signal }: AttachOptions): Promise<Subject | undefined> {
  const extension = /[\s*.]([a-z\d]{2,4}) files\b/i.exec(request)?.[1]?.toLowerCase();
  if (!extension || !asksForCommand(request)) return undefined;
  const found = await workspace
    .find({ pattern: `**/*.${extension}`, limit: MOST_MATCHES, signal })
    .catch(() => undefined);
  return found?.items.length && !found.more
    ? { text: `Files that end in .${extension}: ${found.items.join(" ")}` }
    : undefined;
}

async function likeliestFile(request: string, options: AttachOptions): Promise<Subject | undefined> {
  const keywords = keywordsOf(request)
    .filter((word) => word.length > 2)
    .slice(0, MOST_TERMS);
  const anyCase = (word: string): string => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  const found = await search(keywords.map(anyCase), options);
  const scores = new Map<string, number>();
  const credit = (path: string, amount: number): unknown => scores.set(path, (scores.get(path) ?? 0) + amount);
  for (const [index, matches] of found.entries()) {
    const holders = new Set(
      matches.filter(({ text }) => stemsOf(text).has(keywords[index] ?? "")).map(({ path }) => path),
    );
    for (const path of holders) credit(path, 1 / holders.size);
  }
  for (const path of scores.keys()) credit(path, keywords.filter((word) => stemsOf(path).has(word)).length / 2);
  const ranked = [...scores].sort(([, a], [, b]) => b - a);
  const top = ranked[0]?.[1] ?? 0;
  const paths = ranked.filter(([, score]) => score >= top * 0.75).map(([path]) => path);
  return top >= 0.5 && paths.length <= MOST_FILES_SHOWN ? { paths } : undefined;
}

/** Matches the text wherever it is not a part of a longer word. */
export function wholeWord(text: string): string {
  return `${/^\w/.test(text) ? "\\b" : ""}${escapeRegExp(text)}${/\w$/.test(text) ? "\\b" : ""}`;
}

function defines(line: string, name: string): boolean {
  const keyword = "(?:def|function|func|fn|class|struct|enum|type|interface|const|let|var)";
  const word = wholeWord(name);
  const declares = new RegExp(`\\b${keyword} (?:\\(.*?\\) )?${word}|^\\s*${word}(?: ?=[^=]|\\(.*\\) \\{$)`);
  return declares.test(line) && !/\brequire\(/.test(line);
}

/** Whether a file's text may reach the model without a call that asks for it. */
export async function mayShow(path: string, workspace: Workspace, mayRead: MayRead): Promise<boolean> {
  return workspace.access("read", path).decision === "allow" && mayRead(path);
}

type Searching = Pick<AttachOptions, "workspace" | "mayRead" | "signal">;

/** For each pattern, the lines that the model may see: all of them, or none if there are too many. */
export function search(patterns: string[], options: Searching, limit = MOST_MATCHES): Promise<Match[][]> {
  const { workspace, mayRead } = options;
  const signal = AbortSignal.any([options.signal, AbortSignal.timeout(SEARCH_MS)]);
  const searches = patterns.map(async (pattern) => {
    const found = await workspace.search({ pattern, limit, signal }).catch(() => undefined);
    if (!found || found.more) return [];
    const verdicts = await Promise.all(found.items.map(({ path }) => mayShow(path, workspace, mayRead)));
    return found.items.filter((_, index) => verdicts[index]);
  });
  return Promise.all(searches);
}

function listed(matches: Match[]): Subject {
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${oneLine(text, 120)}`);
  return { text: `Search results:\n${[...new Set(lines)].join("\n")}` };
}
