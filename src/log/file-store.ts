import type { Entry } from "../core/entries.js";
import type { Store } from "../core/log.js";

export interface SessionSummary {
  id: string;
  cwd: string;
  /** The first request, on one line. */
  title: string;
  updatedAt: Date;
}

export interface FileStore extends Store {
  /** Newest first, without sub-agents' sessions. With `cwd`, only those started there. */
  list(filter?: { cwd?: string; limit?: number }): SessionSummary[];
  /** The full id of the one session that starts with `prefix`. */
  find(prefix: string): string;
  /** The entries, without becoming the writer. */
  read(id: string): Entry[];
  /** Copies a session, and returns the copy's id. */
  fork(id: string): string;
  delete(id: string): Promise<void>;
}
