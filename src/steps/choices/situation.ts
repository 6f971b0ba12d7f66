import { dirname } from "node:path";
import { perRequest } from "../../core/log.js";
import type { Run } from "../../core/run.js";
import { headAndTail } from "../../core/text.js";
import { requestWork, sessionWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { mentionedPaths } from "../../tools/files/named-paths.js";
import { shownPath } from "../../tools/files/paths.js";
import { renamed } from "../drafts/renaming.js";
import { type MayRead, NAMED_FILES } from "../grounding.js";
import { type Renaming, renamingIn } from "../slips/requests.js";
import { search, wholeWord } from "../subject.js";

const LARGEST_DRAFTED_BYTES = 64_000;
/** A grammar of more paths than this slows every token. */
const MOST_PATHS = 200;
const MOST_RECENT = 12;
const LONGEST_FAILURE = 400;
const WHOLE_PROJECT =
  /\b(?:everywhere|across|project|codebase|repo|files|callers?|uses?|usages?|used|references|imports?)\b/i;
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
  /** The text, as it is now, of each file for which a change can be drafted. */
  texts: ReadonlyMap<string, string>;
  /** The renaming that is asked for, with the files that still need it. */
  renaming: (Renaming & { paths: string[] }) | undefined;
  /** The paths in the request that have nothing at them. */
  absent: string[];
  /** The last path in the request, if it is absent. */
  target: string | undefined;
  /** A folder that the request counts on, and that does not exist. */
  missingFolder: string | undefined;
}

interface Recent {
  calls: Set<string>;
  /** The tool of the latest call, if that call had been made before. */
  repeated: string | undefined;
  /** What the latest results changed, until a note asks for more. */
  changed: string[];
  shown: string[];
  /** The request came with whole files, or with every line that a search found. */
  isAllShown: boolean;
  /** What the latest check or command printed, if it failed. */
  failure: string | undefined;
  draftFailed: boolean;
}

export const NO_DRAFT = "no_draft";

export const recent = perRequest<Recent>({
  initial: () => ({
    calls: new Set(),
    repeated: undefined,
    changed: [],
    shown: [],
    isAllShown: false,
    failure: undefined,
    draftFailed: false,
  }),
  apply(state, entry) {
    if (entry.type === "note") {
      state.changed = [];
      if (entry.source !== NAMED_FILES) return;
      state.shown = Object.keys(entry.seen ?? {});
      state.isAllShown = !entry.text.includes("[… more lines");
    } else if (entry.type === "check") {
      state.failure = entry.passed ? undefined : headAndTail(entry.output, LONGEST_FAILURE);
    } else if (entry.type === "result") {
      state.changed.push(...(entry.changed ?? []));
      if (entry.view?.kind === "terminal")
        state.failure = entry.isError ? headAndTail(entry.content, LONGEST_FAILURE) : undefined;
    } else if (entry.type === "reply") {
      state.draftFailed ||= entry.slip?.kind === NO_DRAFT;
      state.changed = [];
      state.repeated = undefined;
      for (const { id, ...call } of entry.message.calls) {
        if (state.calls.has(JSON.stringify(call))) state.repeated = call.name;
        state.calls.add(JSON.stringify(call));
      }
    }
  },
});

export async function situationOf({ log, signal }: Run, workspace: Workspace, mayRead: MayRead): Promise<Situation> {
  const session = log.read(sessionWork);
  const request = session.requests.at(-1) ?? "";
  const kindOf = async (path: string): Promise<string | undefined> =>
    (await workspace.stat(path).catch(() => undefined))?.kind;
  const named = mentionedPaths(request)
    .slice(0, MOST_RECENT)
    .map(({ path }) => path);
  const kinds = await Promise.all(named.map(kindOf));
  const namedFiles = named.filter((_, index) => kinds[index] === "file");
  const shown = log.read(recent).shown.map((path) => shownPath(workspace, path));
  const seen = [...session.seen.keys()].slice(-MOST_RECENT).map((path) => shownPath(workspace, path));

  const asked = renamingIn(request);
  const isWide = asked && (namedFiles.length === 0 || WHOLE_PROJECT.test(request));
  const [matches = []] = isWide
    ? await search([wholeWord(asked.from)], { workspace, mayRead, signal }, MOST_PATHS)
    : [];
  const holders = [...new Set([...shown, ...matches.map(({ path }) => path)])];
  const texts = await textsOf([...new Set([...seen, ...holders])], workspace);
  const needsRenaming = (path: string, text = texts.get(path) ?? ""): boolean =>
    asked !== undefined && !log.read(requestWork).changed.has(path) && renamed(path, text, asked) !== text;
  const toRename = holders.filter((path) => needsRenaming(path));

  const known = [...new Set([...namedFiles, ...texts.keys()])];
  const project = await workspace.find({ limit: MOST_PATHS, signal }).catch(() => undefined);
  const files = [...new Set([...known, ...(project?.items ?? [])])];
  const isElsewhere = (path: string): boolean => files.some((file) => file.endsWith(`/${path}`));
  const absent = named.filter((path, index) => !kinds[index] && !path.endsWith("/") && !isElsewhere(path));
  const target = absent.find((path) => path === named.at(-1));
  const folder = NAMED_FOLDER.exec(request)?.slice(1).find(Boolean) ?? (target && dirname(target));
  return {
    request,
    all: project && !project.more ? files : undefined,
    known,
    shown,
    texts,
    renaming: asked && toRename.length > 0 ? { ...asked, paths: toRename } : undefined,
    absent,
    target,
    missingFolder: folder && !(await kindOf(folder)) ? folder : undefined,
  };
}

async function textsOf(paths: string[], workspace: Workspace): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const path of paths) {
    const bytes = await workspace.read(path, { start: 0, length: LARGEST_DRAFTED_BYTES }).catch(() => undefined);
    if (!bytes || bytes.length === LARGEST_DRAFTED_BYTES) continue;
    texts.set(path, new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"));
  }
  return texts;
}
