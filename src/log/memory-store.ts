import type { Entry } from "../core/entries.js";
import { CinchError } from "../core/errors.js";
import type { Store } from "../core/log.js";

/** Keeps sessions for as long as the store itself is kept. */
export function memoryStore(): Store {
  const sessions = new Map<string, Entry[]>();
  const writing = new Set<string>();
  return {
    async open(id) {
      if (writing.has(id)) throw new CinchError("locked", `Session ${id} is already open.`, { fix: "Close it first." });
      writing.add(id);
      const entries = sessions.get(id) ?? [];
      sessions.set(id, entries);
      return {
        entries: [...entries],
        append: (entry) => void entries.push(entry),
        async flush() {},
        close: async () => void writing.delete(id),
      };
    },
  };
}
