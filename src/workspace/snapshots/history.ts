import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { RequestKey } from "../checkpoints.js";
import { type Change, contentAt, hashOf } from "./states.js";
import { bytesIn } from "./storage.js";

/** One line of a request's journal. */
export type Line =
  | { type: "request"; sessionId: string; text: string }
  /** These files are about to be written. It is the last line only after a crash. */
  | { type: "intent"; at: number; changes: Change[] }
  | { type: "changes"; changes: Change[]; ignoredFolders?: string[] }
  | { type: "failure"; reason: string }
  /** A command went on after its snapshot. */
  | { type: "job" };

/** What is kept of one request: a journal, and each content that it needs in a file named by its hash. */
export interface RequestRecord {
  lines(): Line[];
  append(line: Line): void;
  keep(hash: string, content: Uint8Array): void;
  /** Nothing when the copy is missing or damaged. */
  contentOf(hash: string): Buffer | undefined;
  isUndone(): boolean;
  markUndone(isUndone: boolean): void;
}

export interface History {
  /** Oldest first. */
  records(): RequestRecord[];
  recordFor(request: RequestKey): RequestRecord;
  /** A new change ends the chance to redo. */
  forgetUndone(): void;
}

export interface HistoryLimits {
  mostRequests: number;
  mostHistoryBytes: number;
}

const UNDONE = "undone";

export function openHistory(folder: string, limits: HistoryLimits): History {
  const names = (): string[] =>
    (existsSync(folder) ? readdirSync(folder) : []).filter((name) => /^\d+-/.test(name)).sort();
  const isUndone = (name: string): boolean => existsSync(join(folder, name, UNDONE));
  const remove = (name: string): void => rmSync(join(folder, name), { recursive: true, force: true });

  /** The newest stays whatever its size. */
  function makeRoom(existing: string[]): void {
    let bytes = 0;
    for (const [age, name] of existing.toReversed().entries()) {
      bytes += bytesIn(join(folder, name));
      if (age + 1 >= limits.mostRequests || (age > 0 && bytes > limits.mostHistoryBytes)) remove(name);
    }
  }

  return {
    records: () => names().map((name) => recordIn(join(folder, name))),
    recordFor({ sessionId, index, text }) {
      const ending = `-${hashOf(`${sessionId} ${index}`).slice(0, 12)}`;
      const existing = names();
      const own = existing.findLast((name) => name.endsWith(ending) && !isUndone(name));
      if (own) return recordIn(join(folder, own));
      makeRoom(existing);
      const number = Number.parseInt(existing.at(-1) ?? "0", 10) + 1;
      const path = join(folder, String(number).padStart(8, "0") + ending);
      mkdirSync(path, { recursive: true, mode: 0o700 });
      const record = recordIn(path);
      record.append({ type: "request", sessionId, text: text.slice(0, 500) });
      return record;
    },
    forgetUndone() {
      for (const name of names().filter(isUndone)) remove(name);
    },
  };
}

function recordIn(folder: string): RequestRecord {
  const journal = join(folder, "journal");
  return {
    lines: () => (existsSync(journal) ? readFileSync(journal, "utf8").split("\n").filter(Boolean).map(parseLine) : []),
    // The line break comes first, so that a line torn by a crash does not spoil the next.
    append: (line) => appendFileSync(journal, `\n${JSON.stringify(line)}`, { mode: 0o600 }),
    keep(hash, content) {
      const file = join(folder, hash);
      if (existsSync(file)) return;
      writeFileSync(`${file}.part`, content, { mode: 0o600 });
      renameSync(`${file}.part`, file);
    },
    contentOf(hash) {
      const content = contentAt(join(folder, hash), "file");
      return content && hashOf(content) === hash ? content : undefined;
    },
    isUndone: () => existsSync(join(folder, UNDONE)),
    markUndone: (isUndone) =>
      isUndone ? writeFileSync(join(folder, UNDONE), "") : rmSync(join(folder, UNDONE), { force: true }),
  };
}

function parseLine(text: string): Line {
  try {
    return JSON.parse(text);
  } catch {
    return { type: "failure", reason: "Part of its record is damaged." };
  }
}
