import type { Log } from "../../core/log.js";
import { oneLine } from "../../core/text.js";
import { requestWork } from "../../core/work.js";
import { blockAt } from "../drafts/passage.js";
import { stemsOf } from "../intent/keywords.js";
import type { Situation } from "./situation.js";

const SOURCE = "pointer";
const SHORT_FILE_LINES = 5;
const MOST_LINES = 8;

/** Asked about a table or a long file, a small model reads off the wrong row. This repeats the lines that a word singles out. */
export function pointToAnswer(log: Log, { intent, shown: [path, another], texts }: Situation): void {
  const { lastReply, notes } = log.read(requestWork);
  const lines = texts.get(path ?? "")?.split("\n") ?? [];
  if (!path || another || lastReply || notes.has(SOURCE)) return;
  if (lines.length <= SHORT_FILE_LINES || !intent.question) return;
  const stems = lines.map(stemsOf);
  const singled = intent.keywords.flatMap((word) => {
    const first = stems.findIndex((line) => line.has(word));
    if (first < 0 || first !== stems.findLastIndex((line) => line.has(word))) return [];
    const { start, end } = blockAt({ path, lines }, first);
    const heading = /\.md$/i.test(path) ? lines.findLastIndex((line, at) => at <= first && line.startsWith("#")) : -1;
    const block = Array.from({ length: Math.min(end - start, MOST_LINES) }, (_, offset) => start + offset);
    return heading < 0 ? block : [heading, ...block];
  });
  const picked = [...new Set(singled)].sort((a, b) => a - b);
  if (picked.length === 0 || picked.length > Math.min(MOST_LINES, lines.length / 2)) return;
  const text = `From ${path}:\n${picked.map((line) => oneLine(lines[line] ?? "", 200)).join("\n")}`;
  log.append({ type: "note", source: SOURCE, text, lead: true });
}
