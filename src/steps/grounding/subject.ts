import { posix } from "node:path";
import { oneLine, wholeWord } from "../../core/text.js";
import type { Match } from "../../core/workspace.js";
import type { Intent } from "../intent/intent.js";
import { stemsOf } from "../intent/keywords.js";
import { allFiles, type Project, search } from "./search.js";
import { importedBy, isTest } from "./tests.js";

/** A word that can only be a name in code: snake_case, CONSTANT_CASE or camelCase. */
const SYMBOL = /(?<![\w./-])[A-Za-z]\w{0,60}?(?:_[A-Za-z\d]|(?<=[a-z])[A-Z])\w{0,60}(?![\w/]|\.\w)/g;
const MOST_TERMS = 8;
const MOST_FILES_LISTED = 24;
const MOST_LINES_SHOWN = 8;
const MOST_FILES_SHOWN = 3;
/** What people call a file whose name does not say it. */
const OTHER_NAMES: [RegExp, string][] = [
  [/\.css$/, "stylesheet style"],
  [/\.html$/, "page"],
  [/^Dockerfile$/, "docker container"],
  [/^Makefile$/, "target"],
  [/^\.gitignore$/, "git ignored"],
];

/** Files to show, or else lines as a search shows them. */
export type Subject = { paths: string[]; text?: undefined } | { text: string; paths?: undefined };

/** The tests that a request says fail, with the code that they test. */
export async function failingTests(named: string[], project: Project): Promise<string[]> {
  const tests = (named.length > 0 ? named : ((await allFiles(project)) ?? [])).filter(isTest);
  const paths = [...named, ...tests, ...(await importedBy(tests.slice(0, MOST_FILES_SHOWN), project))];
  return tests.length < MOST_FILES_SHOWN && named.every(isTest) ? [...new Set(paths)] : named;
}

/** What a request that names no file is about, going by the names and the rare words in it. */
export async function findSubject(intent: Intent, project: Project): Promise<Subject | undefined> {
  const { kind, text, question, details } = intent;
  if (kind === "talk" || intent.change.newFile) return undefined;
  if (intent.command.handlesFile) return filesOfAKind(text, project);
  const files = (await allFiles(project)) ?? [];
  const described = files.filter((path) => isDescribed(path, text));
  if (kind !== "command" && described.length > 0 && described.length <= MOST_FILES_SHOWN) return { paths: described };

  const names = [...new Set([...(text.match(SYMBOL) ?? []), ...details.quoted])].slice(0, MOST_TERMS);
  const named = (await search(names.map(wholeWord), project)).flat();
  const defining = named.filter((match) => names.some((name) => defines(match.text, name)));
  const matches = defining.length > 0 && question?.asksForDefinition ? defining : named;
  const paths = [...new Set(matches.map(({ path }) => path))];
  if (paths.length === 1 || (paths.length > 1 && paths.length <= MOST_FILES_SHOWN && !question)) {
    return question?.asksWhere && matches.length <= MOST_LINES_SHOWN ? listed(matches) : { paths };
  }
  if (matches.length > 0) return matches.length <= MOST_LINES_SHOWN ? listed(matches) : undefined;
  return kind === "command" ? undefined : likeliestFiles(intent, files, project);
}

/** "The example env file" is `.env.example`, and "both locale files" are those in `locales`. */
function isDescribed(path: string, request: string): boolean {
  const phrase = /\b(?:the|my|our|both|all|each|every) ((?:[\w-]+ ){1,2})files?\b/i.exec(request)?.[1];
  const own = stemsOf(path);
  return phrase !== undefined && [...stemsOf(phrase)].every((word) => own.has(word));
}

/** Told to move "the CSV files", a small model misses one or makes one up. */
async function filesOfAKind(request: string, { workspace, signal }: Project): Promise<Subject | undefined> {
  const extension = /[\s*.]([a-z\d]{2,4}) files?\b/i.exec(request)?.[1]?.toLowerCase();
  if (!extension) return undefined;
  const found = await workspace
    .find({ pattern: `**/*.${extension}`, limit: MOST_FILES_LISTED, signal })
    .catch(() => undefined);
  return found?.items.length && !found.more
    ? { text: `Files that end in .${extension}: ${found.items.join(" ")}` }
    : undefined;
}

/** A word counts for more the fewer files hold it, and for most in a file's name. */
async function likeliestFiles(intent: Intent, files: string[], project: Project): Promise<Subject | undefined> {
  const keywords = intent.keywords.filter((word) => word.length > 2).slice(0, MOST_TERMS);
  const anyCase = (word: string): string => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
  const found = await search(keywords.map(anyCase), project);
  const scores = new Map<string, number>();
  const share = (paths: string[], amount: number): void => {
    const holders = new Set(paths);
    for (const path of holders) scores.set(path, (scores.get(path) ?? 0) + amount / holders.size);
  };
  const candidates = [...new Set([...files, ...found.flat().map(({ path }) => path)])];
  for (const [index, word] of keywords.entries()) {
    const matches = (found[index] ?? []).filter(({ text }) => stemsOf(text).has(word));
    share(
      matches.map(({ path }) => path),
      1,
    );
    share(
      candidates.filter((path) => namesOf(path).has(word)),
      1.5,
    );
  }
  const ranked = [...scores].sort(([, a], [, b]) => b - a);
  const top = ranked[0]?.[1] ?? 0;
  const paths = ranked.filter(([, score]) => score >= top * 0.75).map(([path]) => path);
  if (top < 0.5 || paths.length > MOST_FILES_SHOWN) return undefined;
  // A symptom is told in the words of the file that shows it, and may start in one that it uses.
  const used = intent.change.isComplaint ? await importedBy(paths, project) : [];
  return { paths: [...new Set([...paths, ...used])].slice(0, MOST_FILES_SHOWN) };
}

function namesOf(path: string): Set<string> {
  const others = OTHER_NAMES.filter(([pattern]) => pattern.test(posix.basename(path))).map(([, names]) => names);
  return stemsOf([path, ...others].join(" "));
}

function defines(line: string, name: string): boolean {
  const keyword = "(?:def|function|func|fn|class|struct|enum|type|interface|const|let|var)";
  const word = wholeWord(name);
  const declares = new RegExp(`\\b${keyword} (?:\\(.*?\\) )?${word}|^\\s*${word}(?: ?=[^=]|\\(.*\\) \\{$)`);
  return declares.test(line) && !/\brequire\(/.test(line);
}

function listed(matches: Match[]): Subject {
  const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${oneLine(text, 120)}`);
  return { text: `Search results:\n${[...new Set(lines)].join("\n")}` };
}
