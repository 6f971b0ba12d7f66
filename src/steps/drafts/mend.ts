import { withoutPaths } from "../keywords.js";
import { asksToAdd, asksToCut, quotedIn } from "../slips/requests.js";
import { wholeWord } from "../subject.js";
import { withOldIndents, withOldSpacing } from "./spacing.js";

const ABOUT_LAYOUT =
  /\b(?:(?:re)?format|indent|spac(?:e|ing)|whitespace|blank|tabs?\b|wrap|minif|pretty|(?:one|single) line)/i;
const ABOUT_PLACE = /\b(?:first|last|top|bottom|only|everything|all but|except|unused|rewrite)\b/i;
const BELONGS_AT_TOP = /^(?:import|from \S+ import|#include|#!)/;
const BEFORE_PARAGRAPH = /(?<=\n\r?\n)(?=\S)/;
const BEFORE_LINE = /(?<=\n)(?=[^\r\n])/;
/** With less in common it is a new text, not a copy with changes. */
const LEAST_KEPT = 0.4;

/**
 * A small model that rewrites a file gets the change right and the copying wrong: it joins lines, doubles spaces and
 * stops early. This keeps its change, and takes the rest from the file.
 */
export function faithfulRewrite(before: string, written: string, request: string): string {
  const unnumbered = withCaseAsQuoted(withoutLineNumbers(written, before), before, request);
  const copy = ABOUT_LAYOUT.test(request) ? unnumbered : withOldIndents(before, unnumbered);
  if (isOnlyTheAddition(before, copy, request)) {
    const [upper, lower] =
      BELONGS_AT_TOP.test(copy) || /\b(?:top|start|beginning)\b/i.test(request) ? [copy, before] : [before, copy];
    return `${upper.trimEnd()}\n${lower.trimEnd()}\n`;
  }
  const boundaries = ABOUT_PLACE.test(request) && asksToCut(request) ? [] : [BEFORE_PARAGRAPH, BEFORE_LINE];
  const whole = boundaries.reduce((text, boundary) => withLostEnds(before, text, request, boundary), copy);
  return ABOUT_LAYOUT.test(request) ? whole : withOldSpacing(before, whole);
}

function withoutLineNumbers(written: string, before: string): string {
  const lines = written.trimEnd().split("\n");
  const isNumbered = !before.startsWith("1:") && lines.every((line) => /^\d+:/.test(line)) && written.startsWith("1:");
  return isNumbered ? written.replace(/^\d+: ?/gm, "") : written;
}

/** Asked for "Place order", it writes "Place Order". */
function withCaseAsQuoted(written: string, before: string, request: string): string {
  return quotedIn(request).reduce((text, quoted) => {
    const anyCase = new RegExp(wholeWord(quoted), "gi");
    return text.includes(quoted) || before.search(anyCase) >= 0 ? text : text.replace(anyCase, () => quoted);
  }, written);
}

const squeezed = (text: string): string => text.replace(/\s/g, "");
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu) ?? [];

/** Whether every one of the words is among the others, in the same order. */
export function isInOrder(words: string[], among: string[]): boolean {
  let found = 0;
  for (const word of among) if (word === words[found]) found++;
  return found === words.length;
}

/** Puts back the parts that are gone from either end, unless the request asks for a removal that explains it. */
function withLostEnds(before: string, written: string, request: string, boundary: RegExp): string {
  const asked = new Set(asksToCut(request) ? wordsOf(withoutPaths(request)) : []);
  const parts = before.split(boundary);
  const present = new Set(wordsOf(written));
  const holders = new Map<string, number>();
  for (const word of parts.flatMap((part) => [...new Set(wordsOf(part))]))
    holders.set(word, (holders.get(word) ?? 0) + 1);
  const writtenLines = written.split("\n").map(wordsOf);
  const isLost = (part: string): boolean => {
    // An addition may go on using a name whose definition it has left out.
    const head = asksToAdd(request) ? wordsOf(part.split("\n")[0] ?? "") : [];
    if (head.length > 1 && !writtenLines.some((line) => isInOrder(head, line))) return true;
    const own = wordsOf(part).filter((word) => holders.get(word) === 1);
    return own.length > 0 && !own.some((word) => present.has(word) || asked.has(word));
  };
  const first = parts.findIndex((part) => !isLost(part));
  const last = parts.findLastIndex((part) => !isLost(part));
  const middle = parts.slice(first, last + 1).join("");
  const isTheChange = asksToCut(request) && squeezed(middle) === squeezed(written);
  if (first < 0 || middle === before || isTheChange) return written;
  const sharesEnough = wordsOf(middle).filter((word) => present.has(word)).length > wordsOf(middle).length * LEAST_KEPT;
  // With more parts than the middle has, the new ones may stand in for those that are gone.
  const mayReplace = written.split(boundary).length > last + 1 - first && !asksToAdd(request);
  if (!sharesEnough || mayReplace) return written;
  const after = middle.slice(middle.trimEnd().length) + parts.slice(last + 1).join("");
  return parts.slice(0, first).join("") + written.trimEnd() + after;
}

/** Asked to add something, the model has sent that alone: it has none of the file's lines, nor most of its words. */
function isOnlyTheAddition(before: string, written: string, request: string): boolean {
  const old = new Set(before.split("\n").map(squeezed));
  const sharesLine = written.split("\n").some((line) => /\w/.test(line) && old.has(squeezed(line)));
  const present = new Set(wordsOf(written));
  const sharesWords = wordsOf(before).filter((word) => present.has(word)).length > wordsOf(before).length * 0.7;
  const adds =
    asksToAdd(request) ||
    written
      .trim()
      .split("\n")
      .every((line) => BELONGS_AT_TOP.test(line));
  return adds && !asksToCut(request) && !sharesLine && !sharesWords && !/^\s*[[{<]/.test(before);
}
