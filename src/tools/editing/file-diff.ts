import { structuredPatch } from "diff";
import { headAndTail } from "../../core/text.js";
import type { FileDiff } from "../../core/tool.js";

const CONTEXT_LINES = 3;
/** Finding the smallest diff costs the square of its length. Past this, the changed stretch is shown as replaced. */
const MOST_LINE_EDITS = 1000;
const LONGEST_PATCH = 200_000;
const LINE_FEED = 10;
const NOTHING = Buffer.alloc(0);

export function fileDiff(path: string, before: Buffer = NOTHING, after: Buffer = NOTHING): FileDiff {
  if (before.includes(0) || after.includes(0)) return { path, patch: "", added: 0, removed: 0 };
  const { skippedLines, start, tail } = sharedEnds(before, after);
  const old = before.toString("utf8", start, before.length - tail);
  const changed = after.toString("utf8", start, after.length - tail);
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_LINE_EDITS };
  const smallest = old && changed ? structuredPatch("", "", old, changed, "", "", options) : undefined;
  const hunks = smallest?.hunks ?? (old || changed ? [replacement(old, changed)] : []);
  const span = (first: number, lines: number): string => `${first + skippedLines - (lines === 0 ? 1 : 0)},${lines}`;
  const lines = hunks.flatMap((hunk) => [
    `@@ -${span(hunk.oldStart, hunk.oldLines)} +${span(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  const marked = (mark: string): number => lines.filter((line) => line.startsWith(mark)).length;
  return { path, patch: headAndTail(lines.join("\n"), LONGEST_PATCH), added: marked("+"), removed: marked("-") };
}

type Hunk = Record<"oldStart" | "oldLines" | "newStart" | "newLines", number> & { lines: string[] };

function replacement(old: string, changed: string): Hunk {
  const marked = (text: string, mark: string): string[] =>
    (text ? text.replace(/\n$/, "").split("\n") : []).map((line) => mark + line);
  const [removed, added] = [marked(old, "-"), marked(changed, "+")];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: removed.concat(added) };
}

/** The whole lines at either end that are the same and too far from a change to be shown. */
function sharedEnds(before: Buffer, after: Buffer): { skippedLines: number; start: number; tail: number } {
  const shortest = Math.min(before.length, after.length);
  const starts = [0];
  let head = 0;
  let lines = 0;
  for (; head < shortest && before[head] === after[head]; head++) {
    if (before[head] !== LINE_FEED) continue;
    lines++;
    if (starts.push(head + 1) > CONTEXT_LINES + 1) starts.shift();
  }
  let tail = 0;
  while (tail < shortest - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  let end = before.length - tail;
  for (let line = 0; line <= CONTEXT_LINES; line++) end = before.indexOf(LINE_FEED, end) + 1 || before.length;
  return { skippedLines: lines - starts.length + 1, start: starts[0] ?? 0, tail: before.length - end };
}
