import { diffArrays } from "diff";
import { withoutPaths } from "../keywords.js";
import { asksToAdd, asksToCut } from "../slips/requests.js";

interface Token {
  /** The white space before it. */
  gap: string;
  text: string;
}

const TOKEN = /(\s*)([\p{L}\p{N}_]+|\S)/gu;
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
  const unnumbered = withoutLineNumbers(written, before);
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

function withOldIndents(before: string, written: string): string {
  if (!/^\t/m.test(before) || /^ {2}/m.test(before)) {
    // Some tokenizers make a model put one space too many before a quote or a dash.
    return /^(?: {2})* \S/m.test(before) ? written : written.replace(/^((?: {2})*) (?=\S)/gm, "$1");
  }
  const unit = Math.min(...Array.from(written.matchAll(/^ {2,}(?=\S)/gm), ([indent]) => indent.length));
  return written.replace(/^ {2,}(?=\S)/gm, (indent) => "\t".repeat(Math.round(indent.length / unit)));
}

const tokensOf = (text: string): Token[] =>
  Array.from(text.matchAll(TOKEN), ([, gap = "", word = ""]) => ({ gap, text: word }));
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu) ?? [];
const squeezed = (text: string): string => text.replace(/\s/g, "");

/** Puts back the parts that are gone from either end, unless the request asks for a removal that explains it. */
function withLostEnds(before: string, written: string, request: string, boundary: RegExp): string {
  const asked = new Set(asksToCut(request) ? wordsOf(withoutPaths(request)) : []);
  const parts = before.split(boundary);
  const present = new Set(wordsOf(written));
  const holders = new Map<string, number>();
  for (const word of parts.flatMap((part) => [...new Set(wordsOf(part))]))
    holders.set(word, (holders.get(word) ?? 0) + 1);
  const isLost = (part: string): boolean => {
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
  return asksToAdd(request) && !sharesLine && !sharesWords && !/^\s*[[{<]/.test(before);
}

function withOldSpacing(before: string, written: string): string {
  const [old, fresh] = [tokensOf(before), tokensOf(written)];
  const parts = diffArrays(
    old.map(({ text }) => text),
    fresh.map(({ text }) => text),
  );
  const kept = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.count), 0);
  if (kept < old.length * LEAST_KEPT || old.length === 0) return written;
  // Where no word changes and no line is lost, the spacing is the change.
  const isRespaced = parts.length === 1 && before.trimEnd().split("\n").length === written.trimEnd().split("\n").length;
  const doublesSpaces = !/\S {2}/.test(before);
  let [oldAt, freshAt, text] = [0, 0, ""];
  for (const [index, { added, removed, count }] of parts.entries()) {
    const previous = parts[index - 1];
    for (let offset = 0; offset < count && !removed; offset++) {
      const { gap, text: word } = fresh[freshAt++] as Token;
      const replaces = added && offset === 0 && previous?.removed;
      const counterpart = replaces ? old[oldAt - previous.count] : added ? undefined : old[oldAt + offset];
      // Beside a bare insertion or removal, the old gap may belong on the other side.
      const isSeam = !added && offset === 0 && previous && !(previous.added && parts[index - 2]?.removed);
      const own = doublesSpaces && text && !gap.includes("\n") ? gap.slice(0, 1) : gap;
      const trusts = counterpart && !isRespaced && (!isSeam || (text && counterpart.gap.includes("\n")));
      const chosen = trusts ? chooseGap(counterpart.gap, own) : own;
      text += (chosen || (text && /^[\p{L}\p{N}_]{2}/u.test(text.slice(-1) + word) ? " " : "")) + word;
    }
    if (!added) oldAt += count;
  }
  return text + before.slice(before.trimEnd().length);
}

/** A line break that the model added stays, and so does a change of indentation, which may carry meaning. */
function chooseGap(old: string, fresh: string): string {
  if (!fresh.includes("\n")) return old;
  if (!old.includes("\n")) return fresh;
  const indentAt = old.lastIndexOf("\n") + 1;
  const indent = fresh.slice(fresh.lastIndexOf("\n") + 1);
  const isSlip = Math.abs(indent.length - (old.length - indentAt)) <= 1 && !old.includes("\t");
  return isSlip ? old : old.slice(0, indentAt) + indent;
}
