import { type Entry, LOG_VERSION } from "../core/entries.js";
import { CinchError } from "../core/errors.js";

export const LINE_FEED = 0x0a;
const LOST = { content: "This result is missing from the session's log.", isError: true, uncertain: true };

export function formatEntry(entry: Entry): string {
  return `${JSON.stringify(entry)}\n`;
}

/** The whole lines of a log, and their length in bytes. Anything after that was torn by a crash. */
export function parseLog(bytes: Buffer, file: string): { entries: Entry[]; length: number } {
  const entries: Entry[] = [];
  let start = 0;
  for (let line = 1, end = bytes.indexOf(LINE_FEED); end !== -1; line++, end = bytes.indexOf(LINE_FEED, start)) {
    const text = bytes.toString("utf8", start, end).trim();
    if (text) {
      const entry = parseEntry(text);
      if (!entry && end + 1 === bytes.length) break;
      if (!entry) {
        const fix = "Mend or remove that line, or start a new session.";
        throw new CinchError("storage", `Line ${line} of ${file} is not a session entry.`, { fix });
      }
      if (entry.type === "session" && entry.version > LOG_VERSION) {
        const formats = `format ${entry.version}; this Cinch reads up to ${LOG_VERSION}`;
        throw new CinchError("storage", `${file} was written by a newer Cinch (${formats}).`, {
          fix: "Upgrade Cinch.",
        });
      }
      entries.push(entry);
    }
    start = end + 1;
  }
  return { entries: withEveryResult(entries), length: start };
}

/** A call that the conversation has gone on from had a result. Were it left open, it would run again, out of its turn. */
function withEveryResult(entries: readonly Entry[]): Entry[] {
  const open = new Map<string, string>();
  return entries.flatMap((entry): Entry | Entry[] => {
    if (entry.type === "result") open.delete(entry.callId);
    if (entry.type !== "reply" && entry.type !== "compaction") return entry;
    const lost = [...open].map(([callId, name]): Entry => ({ type: "result", callId, name, ...LOST }));
    open.clear();
    if (entry.type === "reply") for (const { id, name } of entry.message.calls) open.set(id, name);
    return [...lost, entry];
  });
}

export function parseEntry(text: string): Entry | undefined {
  try {
    const entry: Entry = JSON.parse(text);
    if (entry.type === "reply" && !Array.isArray(entry.message.calls)) return undefined;
    if (entry.type !== "outcome" || entry.status !== "failed")
      return typeof entry.type === "string" ? entry : undefined;
    return { ...entry, error: new CinchError(entry.error.code, entry.error.message, { fix: entry.error.fix }) };
  } catch {
    return undefined;
  }
}
