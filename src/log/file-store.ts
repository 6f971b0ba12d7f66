import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, sep } from "node:path";
import type { Entry, EntryOf } from "../core/entries.js";
import { CinchError } from "../core/errors.js";
import type { Store } from "../core/log.js";
import { oneLine } from "../core/text.js";
import { openJournal, storageError } from "./file-journal.js";
import { formatEntry, LINE_FEED, parseEntry, parseLog } from "./format.js";
import { isChildSession, newSessionId } from "./ids.js";
import { lock } from "./lock.js";

export interface SessionSummary {
  id: string;
  cwd: string;
  /** Set when `cwd` is a worktree: the folder that it was started from. */
  origin?: string;
  /** The name that it was given, or else the first request, on one line. */
  title: string;
  updatedAt: Date;
}

export interface FileStore extends Store {
  /**
   * Newest first, without sub-agents' sessions. With `cwd`, only those that work there, and with `worktrees` those
   * sent from there to a worktree. `onDamaged` is told of each
   * log on the way that may be one of them, but no longer says where it was started.
   */
  list(filter?: {
    cwd?: string;
    worktrees?: boolean;
    limit?: number;
    onDamaged?(id: string, file: string): void;
  }): SessionSummary[];
  /** The full id of the one session that starts with `prefix`. */
  find(prefix: string): string;
  /** The entries, without becoming the writer. */
  read(id: string): Entry[];
  /** Copies a session, and returns the copy's id. */
  fork(id: string): string;
  /** Returns the name as it is listed. */
  rename(id: string, name: string): string;
  delete(id: string): Promise<void>;
}

export const ENDING = ".jsonl";
/** A name is kept beside its log, so that a list reads only the first line of each. */
export const NAME_ENDING = ".name";
const LONGEST_NAME = 100;
/** For a longer one, the whole log is read. */
const USUAL_HEADER_BYTES = 1024;

/** One JSON Lines file for each session, readable by its owner alone. */
export function fileStore(folder: string): FileStore {
  const claim = (id: string): (() => void) => lock(join(folder, "locks"), id);
  const names = (): string[] => (existsSync(folder) ? readdirSync(folder) : []);
  const ids = (among = names(), ending = ENDING): string[] =>
    among.filter((name) => name.endsWith(ending)).map((name) => name.slice(0, -ending.length));
  const family = (id: string): string[] => ids().filter((other) => other === id || other.startsWith(`${id}.`));

  function fileOf(id: string): string {
    if (/^\w[\w.-]*$/.test(id)) return `${folder}${sep}${id}${ENDING}`;
    throw new CinchError("usage", `"${id}" is not a session id.`, { fix: "An id has letters, digits, _ and -." });
  }

  const nameFile = (id: string): string => `${folder}${sep}${id}${NAME_ENDING}`;

  function read(id: string): Entry[] {
    if (!existsSync(fileOf(id))) throw noSuchSession(id);
    return parseLog(readFileSync(fileOf(id)), fileOf(id)).entries;
  }

  return {
    open: async (id) => openJournal(fileOf(id), () => claim(id)),
    read,
    list({ cwd, worktrees, limit = Infinity, onDamaged } = {}) {
      const all = names();
      const named = new Set(ids(all, NAME_ENDING));
      const files = ids(all)
        .filter((id) => !isChildSession(id))
        .map((id) => {
          const file = `${folder}${sep}${id}${ENDING}`;
          return { id, file, modified: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
        });
      const found: SessionSummary[] = [];
      const buffer = Buffer.allocUnsafe(USUAL_HEADER_BYTES);
      for (const { id, file, modified } of files.sort((a, b) => b.modified - a.modified)) {
        if (found.length >= limit) break;
        if (modified === 0) continue;
        const start = readStart(file, buffer);
        const header = headerIn(start) ?? headerIn(readFileSync(file, "utf8"));
        if (!header && (cwd === undefined || !namesOtherFolder(start, cwd))) onDamaged?.(id, file);
        if (!header || (cwd !== undefined && header.cwd !== cwd && !(worktrees && header.origin === cwd))) continue;
        const title = (named.has(id) && readFileSync(nameFile(id), "utf8").trim()) || header.title || "";
        found.push({
          id,
          cwd: header.cwd,
          ...(header.origin && { origin: header.origin }),
          title,
          updatedAt: new Date(modified),
        });
      }
      return found;
    },
    find(prefix) {
      const all = ids();
      if (all.includes(prefix)) return prefix;
      const [first, ...others] = all.filter((id) => !isChildSession(id) && id.startsWith(prefix.toLowerCase()));
      if (!first || !prefix) throw noSuchSession(prefix);
      if (others.length === 0) return first;
      throw new CinchError("usage", `${others.length + 1} sessions start with "${prefix}".`, {
        fix: "Give more of the id.",
      });
    },
    fork(id) {
      const copy = newSessionId();
      const rename = (member: string): string => copy + member.slice(id.length);
      for (const member of new Set([id, ...family(id)])) {
        const entries = read(member).map((entry) =>
          entry.type === "session"
            ? { ...entry, id: rename(member), parent: entry.parent && rename(entry.parent) }
            : entry,
        );
        try {
          writeFileSync(fileOf(rename(member)), entries.map(formatEntry).join(""), { mode: 0o600, flag: "wx" });
        } catch (error) {
          throw storageError(error, folder);
        }
      }
      return copy;
    },
    rename(id, name) {
      if (!existsSync(fileOf(id))) throw noSuchSession(id);
      const line = oneLine(name, LONGEST_NAME);
      try {
        writeFileSync(nameFile(id), `${line}\n`, { mode: 0o600 });
      } catch (error) {
        throw storageError(error, folder);
      }
      return line;
    },
    async delete(id) {
      if (!existsSync(fileOf(id))) throw noSuchSession(id);
      const release = claim(id);
      for (const file of [...family(id).map(fileOf), nameFile(id)]) rmSync(file, { force: true });
      release();
    },
  };
}

function readStart(file: string, buffer: Buffer): string {
  const descriptor = openSync(file, "r");
  const length = readSync(descriptor, buffer);
  closeSync(descriptor);
  const end = buffer.indexOf(LINE_FEED);
  return buffer.toString("utf8", 0, end === -1 ? length : Math.min(end, length));
}

/** It is the first line, unless that was lost and the session has been opened since. */
function headerIn(text: string): EntryOf<"session"> | undefined {
  for (const line of text.split("\n")) {
    const entry = line.includes('"session"') ? parseEntry(line.trim()) : undefined;
    if (entry?.type === "session" && typeof entry.cwd === "string") return entry;
  }
  return undefined;
}

/** What is left of a damaged first line may still show that the session belongs elsewhere. */
function namesOtherFolder(line: string, cwd: string): boolean {
  const named = /"cwd":"([^"]+)"/.exec(line)?.[1]?.replaceAll("\\\\", "\\");
  return named !== undefined && named !== cwd && existsSync(named);
}

function noSuchSession(id: string): CinchError {
  return new CinchError("usage", `There is no session "${id}".`, { fix: "cinch sessions lists them." });
}
