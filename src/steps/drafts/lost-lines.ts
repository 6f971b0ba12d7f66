import { diffArrays } from "diff";
import { isAlike, squeezed } from "./likeness.js";

/** A small model often sends only the lines that it changed. This lays them over the text that they came from. */
export function withLostLines(before: string, after: string): string {
  const parts = diffArrays(before.split("\n"), after.split("\n"));
  const added = new Set(parts.flatMap((part) => (part.added ? part.value.map(squeezed) : [])));
  const hasMoved = (line: string): boolean => /\w/.test(line) && added.has(squeezed(line));
  const lines = parts.flatMap(({ added, removed, value }, index) => {
    const previous = parts[index - 1];
    if (removed) return parts[index + 1]?.added ? [] : value.filter((line) => !hasMoved(line));
    return added && previous?.removed
      ? laidOver(
          previous.value.filter((line) => !hasMoved(line)),
          value,
        )
      : value;
  });
  return lines.join("\n");
}

/** A new line that is no version of an old one may stand in for all of them. */
function laidOver(old: string[], fresh: string[]): string[] {
  const result = [...old];
  let at = -1;
  for (const line of fresh) {
    const passed = at;
    at = old.findIndex((twin, index) => index > passed && isAlike(twin, line));
    if (at < 0) return fresh;
    result[at] = line;
  }
  return result;
}
