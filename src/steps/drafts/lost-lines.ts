import { diffArrays } from "diff";
import { isAlike, squeezed } from "./likeness.js";

/** A small model often sends only the lines that it changed. This lays them over the text that they came from. */
export function withLostLines(before: string, after: string): string {
  const parts = diffArrays(before.split("\n"), after.split("\n"));
  const added = new Set(parts.flatMap((part) => (part.added ? part.value.map(squeezed) : [])));
  const hasMoved = (line: string): boolean => /\w/.test(line) && added.has(squeezed(line));
  const pieces = parts.map(({ added, removed, value }, index) => {
    const old = (removed ? value : (parts[index - 1]?.value ?? [])).filter((line) => !hasMoved(line));
    if (removed) return parts[index + 1]?.added ? [] : old;
    return added && parts[index - 1]?.removed ? laidOver(old, value) : value;
  });
  return pieces.includes(undefined) ? after : pieces.flat().join("\n");
}

/** Nothing, if a new line is no version of an old one: there is then no telling what it stands in for. */
function laidOver(old: string[], fresh: string[]): string[] | undefined {
  const result = [...old];
  let at = -1;
  for (const line of fresh) {
    const passed = at;
    at = old.findIndex((twin, index) => index > passed && isAlike(twin, line));
    if (at < 0) return undefined;
    result[at] = line;
  }
  return result;
}
