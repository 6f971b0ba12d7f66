import { dirname } from "node:path";
import type { Run } from "../../core/run.js";
import { escapeRegExp } from "../../core/text.js";
import { requestWork, sessionWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { mentionedPaths } from "../../tools/files/named-paths.js";
import { shownPath } from "../../tools/files/paths.js";
import { type Renaming, reaches, renamed, renamingIn } from "../drafts/renaming.js";
import type { MayRead } from "../grounding.js";
import { asksForCommand } from "../slips/requests.js";
import { mayShow, search, wholeWord } from "../subject.js";
import { recent } from "./recent.js";

const LARGEST_DRAFTED_BYTES = 64_000;
/** A grammar of more paths than this slows every token. */
const MOST_PATHS = 200;
const MOST_RECENT = 12;
const WHOLE_PROJECT =
  /\b(?:everywhere|across|project|codebase|repo|files|callers?|uses?|usages?|used|references|imports?)\b/i;
const RUNNER = /\b(?:node|python3?|pytest|bash|sh|ruby|deno|bun|go run) (?:-\S+ )*/;
const NAMED_FOLDER =
  /\b(?:folder|directory) (?:called|named) ["'`]?([\w./-]*\w)|\b(?:to|into|in|under) (?:(?:a|an|the|new) )+(?!(?:new|same|current|parent|root|empty) )["'`]?([\w./-]*\w)\/?["'`]? (?:folder|directory)|\s([\w./-]*\w)\/(?=[\s.,?]|$)/i;

/** The request and the project's files, as they stand before a reply. */
export interface Situation {
  request: string;
  /** Every file, unless there are too many to list. */
  all: string[] | undefined;
  /** The files that the request names or that the model has seen. */
  known: string[];
  /** The files that came with this request. */
  shown: string[];
  /** The files that the request names only as something to run. */
  run: string[];
  /** The text, as it is now, of each file for which a change can be drafted. */
  texts: ReadonlyMap<string, string>;
  /** The renaming that is asked for, with the files that still need it. */
  renaming: (Renaming & { paths: string[] }) | undefined;
  isRenamed: boolean;
  /** The paths in the request that have nothing at them. */
  absent: string[];
  /** The last path in the request, if it is absent. */
  target: string | undefined;
  /** A folder that the request counts on, and that does not exist. */
  missingFolder: string | undefined;
}

export async function situationOf({ log, signal }: Run, workspace: Workspace, mayRead: MayRead): Promise<Situation> {
  const session = log.read(sessionWork);
  const request = session.requests.at(-1) ?? "";
  const kindOf = async (path: string): Promise<string | undefined> =>
    (await workspace.stat(path).catch(() => undefined))?.kind;
  const named = mentionedPaths(request)
    .slice(0, MOST_RECENT)
    .map(({ path }) => path)
    .filter((path) => !RUNNER.test(path));
  const kinds = await Promise.all(named.map(kindOf));
  const namedFiles = named.filter((_, index) => kinds[index] === "file");
  const shown = log.read(recent).shown.map((path) => shownPath(workspace, path));
  const seen = [...session.seen.keys()].slice(-MOST_RECENT).map((path) => shownPath(workspace, path));

  const asked = log.read(recent).callFailed ? undefined : renamingIn(request);
  const isWide = asked && (namedFiles.length === 0 || WHOLE_PROJECT.test(request));
  const [matches = []] = isWide
    ? await search([wholeWord(asked.from)], { workspace, mayRead, signal }, MOST_PATHS)
    : [];
  const found = matches.map(({ path }) => path).filter((path) => asked && reaches(asked, path));
  const holders = [...new Set([...shown, ...found])];
  const texts = await textsOf([...new Set([...seen, ...holders])], workspace, mayRead);
  const needsRenaming = (path: string, text = texts.get(path) ?? ""): boolean =>
    asked !== undefined && !log.read(requestWork).changed.has(path) && renamed(path, text, asked) !== text;
  const toRename = holders.filter((path) => needsRenaming(path));

  const seenKinds = await Promise.all(seen.map(kindOf));
  const known = [...new Set([...namedFiles, ...seen.filter((_, index) => seenKinds[index]), ...texts.keys()])];
  const project = await workspace.find({ limit: MOST_PATHS, signal }).catch(() => undefined);
  const files = [...new Set([...known, ...(project?.items ?? [])])];
  const isElsewhere = (path: string): boolean => files.some((file) => file.endsWith(`/${path}`));
  const folder = NAMED_FOLDER.exec(request)?.slice(1).find(Boolean) ?? folderAfterIn(request, files);
  const lacking = named.filter((path, index) => !kinds[index] && !path.endsWith("/") && !isElsewhere(path));
  // "Create a.txt in the docs folder" means docs/a.txt.
  const absent = lacking.map((path) =>
    folder && !path.includes("/") && !asksForCommand(request) ? `${folder}/${path}` : path,
  );
  const target = absent[lacking.indexOf(named.findLast((path) => !path.endsWith("/")) ?? "")];
  const needed = folder ?? (target && dirname(target));
  return {
    request,
    all: project && !project.more ? files : undefined,
    known,
    shown,
    run: namedFiles.filter((path) => isOnlyRun(path, request)),
    texts,
    renaming: asked && toRename.length > 0 ? { ...asked, paths: toRename } : undefined,
    isRenamed: asked !== undefined && toRename.length === 0 && log.read(requestWork).changed.size > 0,
    absent,
    target,
    missingFolder: needed && !(await kindOf(needed)) ? needed : undefined,
  };
}

function folderAfterIn(request: string, files: string[]): string | undefined {
  const words = Array.from(request.matchAll(/\b(?:in|under|inside) ([\w/-]*\w)(?![\w/]|\.\w)/g), ([, word]) => word);
  return words.find((word) => files.some((file) => file.startsWith(`${word}/`)));
}

function isOnlyRun(path: string, request: string): boolean {
  return !request.replace(new RegExp(RUNNER.source + escapeRegExp(path), "g"), "").includes(path);
}

async function textsOf(paths: string[], workspace: Workspace, mayRead: MayRead): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const path of paths) {
    if (!(await mayShow(path, workspace, mayRead))) continue;
    const bytes = await workspace.read(path, { start: 0, length: LARGEST_DRAFTED_BYTES }).catch(() => undefined);
    if (!bytes || bytes.length === LARGEST_DRAFTED_BYTES) continue;
    texts.set(path, new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"));
  }
  return texts;
}
