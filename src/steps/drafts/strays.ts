import { diffArrays } from "diff";
import type { Intent } from "../intent/intent.js";
import { isAlike } from "./likeness.js";

const TOKEN = /[\p{L}\p{N}_]+(?:\.\d+)*|\s+|./gu;
const tokensOf = (text: string): string[] => text.match(TOKEN) ?? [];

/**
 * Asked for one value, a small model also changes its neighbour, or drops a full stop. Once the change that the
 * request spells out is there, this takes back the others in lines that were only to be copied or touched.
 */
export function withoutStrayChanges(before: string, after: string, { text }: Intent): string {
  const asked = new Set(tokensOf(text.toLowerCase()).filter((token) => /[\p{L}\p{N}]/u.test(token)));
  const isAsked = (tokens: string[]): boolean => tokens.some((token) => asked.has(token.toLowerCase()));
  const isThere = diffArrays(tokensOf(before), tokensOf(after)).some(({ added, value }) => added && isAsked(value));
  if (!isThere) return after;

  function withAskedChanges(old: string, fresh: string): string {
    const parts = diffArrays(tokensOf(old), tokensOf(fresh));
    const kept = parts.flatMap(({ added, removed, value }, index) => {
      const [gone, come] = removed ? [parts[index], parts[index + 1]] : [parts[index - 1], parts[index]];
      if ((!added && !removed) || !gone?.removed) return value;
      const isWanted = isAsked(gone.value) || (come?.added === true && isAsked(come.value));
      return isWanted === added ? value : [];
    });
    return kept.join("");
  }

  const parts = diffArrays(before.split("\n"), after.split("\n"));
  const lines = parts.flatMap(({ added, removed, value }, index) => {
    const old = added && parts[index - 1]?.removed ? (parts[index - 1]?.value ?? []) : [];
    const mended = (line: string, at: number, twin = old[at]): string =>
      twin && (isAlike(twin, line) || tokensOf(twin)[0] === tokensOf(line)[0]) ? withAskedChanges(twin, line) : line;
    return removed ? [] : value.map((line, at) => mended(line, at));
  });
  return lines.join("\n");
}
