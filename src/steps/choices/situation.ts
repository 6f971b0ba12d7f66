import { basename } from "node:path";
import type { Log } from "../../core/log.js";
import { escapeRegExp, wholeWord } from "../../core/text.js";
import { requestWork, sessionWork } from "../../core/work.js";
import { mentionedPaths } from "../../tools/files/named-paths.js";
import { shownPath } from "../../tools/files/paths.js";
import { reaches, renamed } from "../drafts/renaming.js";
import { isMalformedData } from "../drafts/syntax.js";
import { allFiles, filesAmong, MOST_PATHS, type Project, search, textOf } from "../grounding/search.js";
import { commandToTest, importedBy, isTest } from "../grounding/tests.js";
import { RUNNER } from "../intent/command.js";
import { type Intent, intentOf } from "../intent/intent.js";
import { PLAIN_WORD, type Renaming } from "../intent/renaming.js";
import { gistOf } from "./failure.js";
import { type NewPaths, newPathsIn } from "./new-paths.js";
import { recent } from "./recent.js";

const MOST_RECENT = 12;

/** The request and the project's files, as they stand before a reply. */
export interface Situation extends NewPaths {
  intent: Intent;
  /** Every file, unless there are too many to list. */
  all: string[] | undefined;
  /** The files that the request names or that the model has seen, without the tests that are to be spared. */
  known: string[];
  /** The files that came with this request. */
  shown: string[];
  /** Those that a change is likely to be in. */
  subjects: string[];
  /** The files of which each has to change, and has not yet. */
  owed: string[];
  /** The text, as it is now, of each file for which a change can be drafted. */
  texts: ReadonlyMap<string, string>;
  /** The renaming that is asked for, unless an edit has failed. */
  renaming: Renaming | undefined;
  /** The command that shows the fault that the request complains of, or runs the tests that it asks for. */
  check: string | undefined;
  /** The gist of what the latest check or command printed, if it failed. */
  failure: string | undefined;
}

export async function situationOf(log: Log, project: Project): Promise<Situation> {
  const session = log.read(sessionWork);
  const now = log.read(recent);
  const failure = now.failure && gistOf(now.failure, project.workspace.resolve("."));
  const intent = intentOf(session.requests.at(-1) ?? "");
  const asShown = (path: string): string => shownPath(project.workspace, path);
  const named = pathsIn(intent.text).filter((path) => !RUNNER.test(path));
  const namedFiles = await filesAmong(named, project);
  const shown = now.shown.map(asShown);
  const seen = await filesAmong([...session.seen.keys()].slice(-MOST_RECENT).map(asShown), project);

  const renaming = now.callFailed ? undefined : intent.renaming;
  // A plain word is likely to be the name of other things elsewhere.
  const isUnplaced = namedFiles.length === 0 && !(PLAIN_WORD.test(renaming?.from ?? "") && shown.length > 0);
  const isWide = renaming && (isUnplaced || renaming.isProjectWide);
  const holders = isWide ? await filesHolding(renaming, project) : [];
  const listed = await allFiles(project);
  const check = await checkFor(intent, shown, listed ?? [], project);
  const blamed = check && failure ? await filesBehind(pathsIn(failure).map(asShown), project) : [];
  // A change that did not help may have been made in the wrong file.
  if (check && failure && now.edits > 0) blamed.push(...(await importedBy(shown, project)));
  const malformed =
    intent.change.isComplaint && intent.details.isAboutSyntax ? await malformedData(shown, listed ?? [], project) : [];
  const texts = await textsOf([...seen, ...shown, ...holders, ...blamed, ...malformed], project);

  // Told that a test fails, it would change the test.
  const isSpared = (path: string): boolean => intent.blamesCode && isTest(path);
  const known = [...new Set([...namedFiles, ...seen, ...texts.keys()])].filter((path) => !isSpared(path));
  const likely = [...new Set([...shown, ...holders, ...blamed])].filter((path) => !isSpared(path));
  const notRun = likely.filter((path) => !isOnlyRun(path, intent.text));
  const candidates = notRun.length > 0 || intent.kind === "command" ? notRun : likely;
  const subjects = malformed.length > 0 ? malformed : candidates;
  const files = [...new Set([...known, ...(listed ?? [])])];
  const isOwed = (path: string, text = texts.get(path)): boolean =>
    renaming ? text !== undefined && renamed(path, text, renaming) !== text : isTarget(path, intent);
  return {
    ...(await newPathsIn(intent, named, files, project)),
    intent,
    all: listed && files,
    known,
    shown,
    subjects,
    owed: subjects.filter((path) => !log.read(requestWork).changed.has(path) && isOwed(path)),
    texts,
    renaming,
    check,
    failure,
  };
}

function pathsIn(text: string): string[] {
  return mentionedPaths(text)
    .slice(0, MOST_RECENT)
    .map(({ path }) => path);
}

function isTarget(path: string, { kind, namesFile, change }: Intent): boolean {
  const isDescribed = kind === "change" && change.isForEachFile && !namesFile;
  return isDescribed || change.targets.some((target) => `/${path}`.endsWith(`/${target}`));
}

function isOnlyRun(path: string, request: string): boolean {
  const others = request.replace(new RegExp(RUNNER.source + escapeRegExp(path), "g"), "");
  return request.includes(path) && !others.includes(path);
}

async function filesHolding(renaming: Renaming, project: Project): Promise<string[]> {
  const [matches = []] = await search([wholeWord(renaming.from)], project, MOST_PATHS);
  return matches.map(({ path }) => path).filter((path) => reaches(renaming, path));
}

/** The project's files in a failure, and the code under those that are tests. */
async function filesBehind(paths: string[], project: Project): Promise<string[]> {
  const own = await filesAmong(
    paths.filter((path) => !/^\/|^[A-Z]:|node_modules|site-packages/.test(path)),
    project,
  );
  return [...own, ...(await importedBy(own.filter(isTest), project))];
}

/** The data files that these files name, and that do not parse. */
async function malformedData(shown: string[], all: string[], project: Project): Promise<string[]> {
  const code = [...(await textsOf(shown, project)).values()].join("\n");
  const named = await textsOf(all.filter((path) => code.includes(basename(path))).slice(0, MOST_RECENT), project);
  const verdicts = await Promise.all([...named].map(([path, text]) => isMalformedData(path, text)));
  return [...named.keys()].filter((_, index) => verdicts[index]);
}

async function checkFor(intent: Intent, shown: string[], all: string[], project: Project): Promise<string | undefined> {
  if (intent.command.runsTests) {
    const [test, another] = (shown.some(isTest) ? shown : all).filter(isTest);
    return commandToTest(another ? undefined : test, project);
  }
  if (intent.kind !== "change" || !intent.change.isComplaint || intent.command.forbidsRunning) return undefined;
  return intent.command.line ?? (intent.blamesCode ? commandToTest(shown.find(isTest), project) : undefined);
}

async function textsOf(paths: string[], project: Project): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const path of new Set(paths)) {
    const text = await textOf(path, project);
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}
