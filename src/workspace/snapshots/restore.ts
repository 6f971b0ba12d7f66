import { chmodSync, mkdirSync, rmdirSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf, systemCode } from "../../core/errors.js";
import { isDiskFull } from "../../log/file-journal.js";
import type { Restoration } from "../checkpoints.js";
import { clearStrayWrites, replaceFile, WRITING } from "../files.js";
import { entryAt, realPath } from "../paths.js";
import type { Line, RequestRecord } from "./history.js";
import type { Kept } from "./kept.js";
import { type Change, type Gap, isSame, LARGEST_FILE_MIB, observe, type State } from "./states.js";

export interface NetChange extends Change {
  /** Someone else changed the file between two of the request's changes. `before` is what they left. */
  isPartial: boolean;
}

/** How long after its intent a write that was cut off can still have happened. */
const WRITE_WINDOW_MS = 1000;

const GAPS: Record<Gap, string> = {
  ignored: "it is ignored, so no copy was kept",
  large: `it is larger than ${LARGEST_FILE_MIB} MiB, so no copy was kept`,
  unreadable: "it could not be read",
  special: "it is not a regular file",
  repository: "undo never touches a repository's own records",
  moved: "it was moved here from a place that undo does not cover",
  later: "it changed after Cinch was interrupted",
  shared: "another session changed it at the same time",
};
const CHANGED_SINCE = "it has been changed since";
/** Errors that come of someone else's later changes, which trying again would not cure. */
const OBSTACLES: Record<string, string> = {
  ENOTEMPTY: "it holds other files",
  ENOTDIR: "a file has taken its folder's place",
  EEXIST: "a file has taken its folder's place",
};

export interface Net {
  /** What a request did to each path, all told. */
  changes: NetChange[];
  /** Those that replaced a content from between the two ends. It may be the user's, saved while a command ran. */
  interim: Change[];
  /** Someone else's change came between two of the request's. */
  isInterrupted: boolean;
}

export function netChanges(lines: readonly Line[]): Net {
  const all = lines.flatMap((line) => (line.type === "changes" ? line.changes : []));
  const byPath = new Map<string, NetChange>();
  let isInterrupted = false;
  for (const change of all) {
    const earlier = byPath.get(change.path);
    const follows = earlier && isSame(earlier.after, change.before);
    const isRepeat = earlier && isChange(earlier) && isSame(earlier.after, change.after);
    const isPartial = earlier !== undefined && (earlier.isPartial || isChange(earlier));
    byPath.set(change.path, follows || isRepeat ? { ...earlier, after: change.after } : { ...change, isPartial });
    if (earlier && !follows && isChange(earlier)) isInterrupted = true;
  }
  const interim = all.filter(({ path, before }) => {
    const net = byPath.get(path);
    return before?.kind === "file" && !isSame(before, net?.before) && !isSame(before, net?.after);
  });
  return { changes: [...byPath.values()].filter(isChange), interim, isInterrupted };
}

/** The record goes in time, and may hold the only copy of what these changes replaced. */
export function keepReplaced(changes: readonly Change[], record: RequestRecord, kept: Kept): void {
  for (const { path, before } of changes) {
    const content = before?.kind === "file" && record.contentOf(before.hash);
    if (content) kept.link(path, record.keep(before.hash, content));
  }
}

export function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}

function isChange({ before, after }: Change): boolean {
  return before?.kind === "unsaved" || !isSame(before, after);
}

/** The write that is under way, or that a crash cut off, with what is on disk now. */
function openWrite(lines: readonly Line[], root: string): Change[] | undefined {
  const last = lines.findLast(({ type }) => type === "intent" || type === "changes");
  if (last?.type !== "intent") return undefined;
  return last.changes.map(({ path, before }): Change => {
    const { state } = observe(resolve(root, path));
    const isLater =
      state?.kind !== "folder" && (entryAt(resolve(root, path))?.ctimeMs ?? 0) > last.at + WRITE_WINDOW_MS;
    return { path, before, after: isLater && !isSame(state, before) ? { kind: "unsaved", gap: "later" } : state };
  });
}

/** Clears what a write or an undo that a crash cut off has left, and completes the write's record. */
export function settle(record: RequestRecord, root: string): void {
  const lines = record.lines();
  const paths = lines.flatMap((line) => ("changes" in line ? line.changes.map(({ path }) => path) : []));
  for (const folder of new Set(paths.map((path) => dirname(resolve(root, path))))) clearStrayWrites(folder);
  const changes = openWrite(lines, root);
  if (changes) record.append({ type: "changes", changes });
}

/** A request's changes by when they were recorded. */
export function timedChanges(record: RequestRecord, root: string): { at: number; changes: Change[] }[] {
  const lines = record.lines();
  return [
    ...lines.flatMap((line) => (line.type === "changes" ? { at: line.at ?? 0, changes: line.changes } : [])),
    { at: Date.now(), changes: openWrite(lines, root)?.filter(isChange) ?? [] },
  ];
}

/** Takes each path from its `before` to its `after`, but only if it is still as `before` says. Safe to repeat. */
export function apply(
  moves: readonly Change[],
  record: RequestRecord,
  root: string,
  kept: Kept,
): Pick<Restoration, "restored" | "skipped" | "isFinished"> {
  const restored = new Set<string>();
  const skipped = new Map<string, string>();
  const cleared = new Set<string>();
  let isFinished = true;

  function each(list: readonly Change[], act: (move: Change, file: string) => string | undefined): void {
    for (const move of list.filter(({ path }) => !skipped.has(path))) {
      const file = resolve(root, move.path);
      let problem: string | undefined;
      try {
        problem = act(move, file);
      } catch (error) {
        problem = OBSTACLES[systemCode(error) ?? ""];
        if (!problem) isFinished = false;
        problem ??= isDiskFull(error) ? "the disk is full" : messageOf(error);
      }
      if (problem) skipped.set(move.path, problem);
    }
  }

  /** Says why the path must be left alone, or keeps what is there for the way back. */
  function vacate(
    path: string,
    file: string,
    expected: State | undefined,
    { state, content } = observe(file),
  ): string | undefined {
    if (isBehindLink(file)) return "its folder is now a link";
    if (!isSame(state, expected)) return CHANGED_SINCE;
    if (content && state && "hash" in state) kept.link(path, record.keep(state.hash, content));
    else if (state?.kind === "unsaved") kept.copy(path, file);
    return undefined;
  }

  const outermostFirst = moves.toSorted((one, other) => one.path.length - other.path.length);
  const innermostFirst = outermostFirst.toReversed();
  const isFolder = (state: State | undefined): boolean => state?.kind === "folder";
  const opened = new Set<string>();

  each(outermostFirst, ({ path, before, after }, file) => {
    if (after?.kind === "unsaved") return GAPS[after.gap];
    if (before?.kind === "unsaved" && !before.stamp) return GAPS[before.gap];
    if (after && "hash" in after && !record.contentOf(after.hash) && !isSame(observe(file).state, after))
      return "its copy is missing or damaged";
    // A folder that the request made or changed may be closed to its owner.
    if (before?.kind === "folder" && !vacate(path, file, before)) {
      chmodSync(file, before.mode | 0o700);
      opened.add(path);
    }
    return undefined;
  });

  each(innermostFirst, ({ path, before, after }, file) => {
    if (!before || (after && isFolder(before) === isFolder(after)) || isSame(observe(file).state, after))
      return undefined;
    const problem = opened.has(path) ? undefined : vacate(path, file, before);
    if (problem) return problem;
    if (isFolder(before)) rmdirSync(file);
    else {
      unlinkSync(file);
      restored.add(path);
    }
    cleared.add(path);
    return undefined;
  });

  each(outermostFirst, ({ path, before, after }, file) => {
    if (!after || after.kind === "unsaved" || (isFolder(after) && opened.has(path))) return undefined;
    const now = observe(file);
    if (isSame(now.state, after)) return undefined;
    const problem = vacate(path, file, cleared.has(path) ? undefined : before, now);
    if (problem) return problem;
    if (!now.state) mkdirSync(after.kind === "folder" ? file : dirname(file), { recursive: true });
    if (after.kind === "folder") opened.add(path);
    else {
      put(file, after, record.contentOf(after.hash) as Buffer);
      restored.add(path);
    }
    return undefined;
  });

  each(innermostFirst, ({ path, after }, file) => {
    if (after?.kind === "folder" && opened.has(path)) chmodSync(file, after.mode);
    return undefined;
  });

  if (isFinished) keepReplaced(moves.filter(({ path }) => skipped.has(path)).map(reversed), record, kept);

  return {
    restored: [...restored].sort(),
    skipped: [...skipped].map(([path, reason]) => ({ path, reason })),
    isFinished,
  };
}

/** Undo runs outside the sandbox, so a link that a command left must not lead it elsewhere. */
function isBehindLink(file: string): boolean {
  return realPath(dirname(file)) !== dirname(file);
}

function put(file: string, { kind, mode }: { kind: "file" | "link"; mode: number }, content: Buffer): void {
  const temporary = join(dirname(file), `${WRITING}-back@${process.pid}`);
  try {
    if (kind === "link") symlinkSync(content, temporary);
    else {
      writeFileSync(temporary, content, { flag: "wx", mode: 0o600 });
      chmodSync(temporary, mode);
    }
    replaceFile(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
