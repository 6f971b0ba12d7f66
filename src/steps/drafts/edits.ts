import { diffArrays } from "diff";
import type { ToolCall } from "../../core/messages.js";
import { editCall } from "../../tools/choices.js";

/** The smallest edits that turn one text into the other, each quoting enough lines to fit one place only. */
export function editsBetween(path: string, before: string, after: string): ToolCall[] {
  const lines = before.split("\n");
  const calls: ToolCall[] = [];
  const parts = diffArrays([...lines], after.split("\n"));
  let at = 0;
  for (const [index, { added, removed, value }] of parts.entries()) {
    if (removed && parts[index + 1]?.added) continue;
    if (added || removed) {
      const fresh = added ? value : [];
      const gone = removed ? value.length : parts[index - 1]?.removed ? (parts[index - 1]?.count ?? 0) : 0;
      const { start, end } = uniqueSpan(lines, at, at + gone, fresh.length === 0);
      const wanted = [...lines.slice(start, at), ...fresh, ...lines.slice(at + gone, end)];
      calls.push(editCall(path, lines.slice(start, end).join("\n"), wanted.join("\n")));
      lines.splice(at, gone, ...fresh);
    }
    if (!removed) at += value.length;
  }
  return calls;
}

/** Lines that only go need a neighbour in the quote, or their last line break would stay. */
function uniqueSpan(
  lines: string[],
  from: number,
  to: number,
  needsNeighbour: boolean,
): { start: number; end: number } {
  const text = lines.join("\n");
  let [start, end] = [from, to];
  for (;;) {
    const quote = lines.slice(start, end).join("\n");
    const hasNeighbour = end - start > to - from;
    const isUnique = /\S/.test(quote) && text.indexOf(quote) === text.lastIndexOf(quote);
    if ((isUnique && (hasNeighbour || !needsNeighbour)) || end - start === lines.length) return { start, end };
    if (start > 0 && (from - start <= end - to || end === lines.length)) start--;
    else end++;
  }
}
