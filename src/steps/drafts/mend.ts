import { wholeWord } from "../../core/text.js";
import type { Intent } from "../intent/intent.js";
import { withoutPaths } from "../intent/keywords.js";
import { isInOrder, squeezed, wordsOf } from "./likeness.js";
import { withOldIndents, withOldSpacing } from "./spacing.js";

const BELONGS_AT_TOP = /^(?:import|from \S+ import|#include|#!)/;
export const BEFORE_PARAGRAPH = /(?<=\n\r?\n)(?=\S)/;
const BEFORE_LINE = /(?<=\n)(?=[^\r\n])/;
/** With less in common it is a new text, not a copy with changes. */
const LEAST_KEPT = 0.4;

/**
 * A small model that rewrites a file gets the change right and the copying wrong: it joins lines, doubles spaces and
 * stops early. This keeps its change, and takes the rest from the file.
 */
export function faithfulRewrite(before: string, written: string, intent: Intent): string {
  const { quoted, place, picksByPlace, isAboutLayout } = intent.details;
  const unnumbered = withCaseAsQuoted(withoutLineNumbers(written, before), before, quoted);
  const copy = isAboutLayout ? unnumbered : withOldIndents(before, unnumbered);
  if (isOnlyTheAddition(before, copy, intent)) {
    const [upper, lower] = BELONGS_AT_TOP.test(copy) || place === "top" ? [copy, before] : [before, copy];
    return `${upper.trimEnd()}\n${lower.trimEnd()}\n`;
  }
  const boundaries = picksByPlace && intent.change.mayCut ? [] : [BEFORE_PARAGRAPH, BEFORE_LINE];
  const whole = boundaries.reduce((text, boundary) => withLostEnds(before, text, intent, boundary), copy);
  return isAboutLayout ? whole : withOldSpacing(before, whole);
}

function withoutLineNumbers(written: string, before: string): string {
  const lines = written.trimEnd().split("\n");
  const isNumbered = !before.startsWith("1:") && lines.every((line) => /^\d+:/.test(line)) && written.startsWith("1:");
  return isNumbered ? written.replace(/^\d+: ?/gm, "") : written;
}

/** Asked for "Place order", it writes "Place Order". */
function withCaseAsQuoted(written: string, before: string, quotations: string[]): string {
  return quotations.reduce((text, quoted) => {
    const anyCase = new RegExp(wholeWord(quoted), "gi");
    const hasTwin = quotations.some((other) => other !== quoted && other.toLowerCase() === quoted.toLowerCase());
    return hasTwin || text.includes(quoted) || before.search(anyCase) >= 0 ? text : text.replace(anyCase, () => quoted);
  }, written);
}

const longWordsOf = (text: string): string[] => wordsOf(text.toLowerCase()).filter((word) => word.length > 2);

/** Puts back the parts that are gone from either end, unless the request asks for a removal that explains it. */
function withLostEnds(before: string, written: string, { text, change }: Intent, boundary: RegExp): string {
  const asked = new Set(change.mayCut ? longWordsOf(withoutPaths(text)) : []);
  const parts = before.split(boundary);
  const present = new Set(longWordsOf(written));
  const holders = new Map<string, number>();
  for (const word of parts.flatMap((part) => [...new Set(longWordsOf(part))]))
    holders.set(word, (holders.get(word) ?? 0) + 1);
  const writtenLines = written.split("\n").map(longWordsOf);
  const isLost = (part: string): boolean => {
    // An addition may go on using a name whose definition it has left out.
    const head = change.onlyAdds ? longWordsOf(part.split("\n")[0] ?? "") : [];
    if (head.length > 1 && !writtenLines.some((line) => isInOrder(head, line))) return true;
    const own = longWordsOf(part).filter((word) => holders.get(word) === 1);
    return own.length > 0 && !own.some((word) => present.has(word) || asked.has(word));
  };
  const first = parts.findIndex((part) => !isLost(part));
  const last = parts.findLastIndex((part) => !isLost(part));
  const middle = parts.slice(first, last + 1).join("");
  const isTheChange = change.mayCut && squeezed(middle) === squeezed(written);
  if (first < 0 || middle === before || isTheChange) return written;
  const sharesEnough =
    longWordsOf(middle).filter((word) => present.has(word)).length > longWordsOf(middle).length * LEAST_KEPT;
  // With more parts than the middle has, the new ones may stand in for those that are gone.
  const mayReplace = written.split(boundary).length > last + 1 - first && !change.onlyAdds;
  if (!sharesEnough || mayReplace) return written;
  const after = middle.slice(middle.trimEnd().length) + parts.slice(last + 1).join("");
  return parts.slice(0, first).join("") + written.trimEnd() + after;
}

/** Asked to add something, the model has sent that alone: it has none of the file's lines, nor most of its words. */
function isOnlyTheAddition(before: string, written: string, { change, details }: Intent): boolean {
  if (details.place === "beside something" || (details.host && wordsOf(before).includes(details.host))) return false;
  const old = new Set(before.split("\n").map(squeezed));
  const sharesLine = written.split("\n").some((line) => /\w/.test(line) && old.has(squeezed(line)));
  const present = new Set(longWordsOf(written));
  const sharesWords = longWordsOf(before).filter((word) => present.has(word)).length > longWordsOf(before).length * 0.7;
  const adds =
    change.onlyAdds ||
    written
      .trim()
      .split("\n")
      .every((line) => BELONGS_AT_TOP.test(line));
  return adds && !change.mayCut && !sharesLine && !sharesWords && !/^\s*[[{<]/.test(before);
}
