import type { CinchError } from "../../core/errors.js";
import { type ByteText, lineEndAt, lineNumberAt } from "./bytes.js";
import { closestLines } from "./closest.js";
import { indentOf } from "./indentation.js";
import { withoutLineNumbers } from "./line-numbers.js";
import { looseMatches, type Span, transplant } from "./loose.js";
import { assertRealContent } from "./placeholders.js";
import { refusal } from "./target.js";

export interface Replacement {
  path: string;
  old: ByteText;
  wanted: ByteText;
  everywhere: boolean;
}

export interface Replaced {
  text: ByteText;
  /** Where the first change is. */
  line: number;
  places: number;
  isLoose: boolean;
}

const MOST_PLACES_NAMED = 6;

/** Tries the strictest reading of `old` first. A reading that fits several places ends the search. */
export function replace(text: ByteText, asked: Replacement): Replaced {
  const unnumbered = withoutLineNumbers(text, asked.old, asked.wanted);
  const readings = unnumbered ? [asked, { ...asked, ...unnumbered }] : [asked];
  for (const reading of readings) {
    const replaced = replaceExactly(text, reading);
    if (replaced) return replaced;
  }
  for (const reading of readings) {
    const replaced = replaceLoosely(text, reading);
    if (replaced) return replaced;
  }
  const { path, old, wanted } = readings.at(-1) ?? asked;
  const [present, another] = /\w/.test(wanted) ? looseMatches(text, wanted) : [];
  // New text that is only a part of the old would be there before the edit too.
  const isApplied = present && !another && !old.includes(wanted);
  const { message } = isApplied
    ? alreadyApplied(text, path, present)
    : refusal(`Not changed: old_string is not in ${path}.`);
  throw refusal(message, closestLines(text, old));
}

function replaceExactly(text: ByteText, asked: Replacement): Replaced | undefined {
  const { path, old, wanted, everywhere } = asked;
  const spans = exactMatches(text, old, everywhere);
  const [first] = spans;
  if (!first) return undefined;
  if (spans.every((span) => isWithinWanted(text, span, asked))) throw alreadyApplied(text, path, first);
  if (spans.length > 1 && !everywhere) throw ambiguous(text, path, spans, ", or set replace_all");
  const lineStart = spans.length === 1 ? underIndentedLine(text, first, asked) : undefined;
  if (lineStart !== undefined) return replaceSpan(text, { start: lineStart, end: first.end }, asked);
  assertRealContent(wanted, text.slice(first.start, first.end), text);

  // A model that spells out a carriage return means it.
  const keepsLineEnds = !wanted.includes("\n") || old.includes("\r") || !text.includes("\n");
  const withEnds = { "\n": wanted.replaceAll("\r\n", "\n"), "\r\n": wanted.replace(/\r?\n/g, "\r\n") };
  const pieces: ByteText[] = [];
  let copied = 0;
  let lineEnd = { text: wanted, until: -1 };
  for (const { start, end } of spans) {
    if (!keepsLineEnds && start > lineEnd.until) {
      const until = text.indexOf("\n", start);
      lineEnd = { text: withEnds[lineEndAt(text, start)], until: until < 0 ? text.length : until };
    }
    pieces.push(text.slice(copied, start), lineEnd.text);
    copied = end;
  }
  const line = lineNumberAt(text, first.start);
  return { text: pieces.join("") + text.slice(copied), line, places: spans.length, isLoose: false };
}

/** A read does not show line ends, so `old` with either kind counts as exact. */
function exactMatches(text: ByteText, old: ByteText, everywhere: boolean): Span[] {
  const spans: Span[] = [];
  for (const form of new Set([old, old.includes("\r") ? old : old.replaceAll("\n", "\r\n")])) {
    const step = everywhere ? form.length : 1;
    for (let at = text.indexOf(form); at >= 0 && form; at = text.indexOf(form, at + step)) {
      const start = form.startsWith("\n") && text[at - 1] === "\r" ? at - 1 : at;
      if (spans.push({ start, end: at + form.length }) > MOST_PLACES_NAMED && !everywhere) break;
    }
  }
  let reached = 0;
  return spans
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => {
      const isDistinct = everywhere ? start >= reached : end > reached;
      if (isDistinct) reached = end;
      return isDistinct;
    });
}

function replaceLoosely(text: ByteText, asked: Replacement): Replaced | undefined {
  const { path, old } = asked;
  const spans: Span[] = [];
  for (const span of looseMatches(text, old)) if (spans.push(span) > MOST_PLACES_NAMED) break;
  const [span] = spans;
  if (!span) return undefined;
  if (spans.length > 1) throw ambiguous(text, path, spans, ", copied exactly");
  return replaceSpan(text, span, asked);
}

function replaceSpan(text: ByteText, span: Span, { path, old, wanted }: Replacement): Replaced {
  const [present] = wanted.includes(old) && /\w/.test(wanted.replace(old, "")) ? looseMatches(text, wanted) : [];
  if (present && present.start < span.end && present.end > span.start) throw alreadyApplied(text, path, span);
  const actual = text.slice(span.start, span.end);
  const written = transplant(text, span, old, wanted);
  if (written === actual) throw alreadyApplied(text, path, span);
  assertRealContent(written, actual, text);
  const line = lineNumberAt(text, span.start);
  return { text: text.slice(0, span.start) + written + text.slice(span.end), line, places: 1, isLoose: true };
}

/**
 * A line that is quoted with too little indentation still matches exactly, and the lines added after it would fall
 * out of their block. Gives the line's start, unless the model may mean to leave the block: it ends there, and
 * the new lines come after the old one, with no indentation at all.
 */
function underIndentedLine(text: ByteText, { start, end }: Span, { old, wanted }: Replacement): number | undefined {
  const lineStart = start > 0 ? text.lastIndexOf("\n", start - 1) + 1 : 0;
  const left = text.slice(lineStart, start);
  const second = wanted
    .split("\n")
    .slice(1)
    .find((line) => /[^ \t\r]/.test(line));
  if (!/^[ \t]+$/.test(left) || !/^[ \t]*[^ \t\r\n][^\n]*\n?$/.test(old) || !second) return undefined;
  const quoted = indentOf(old);
  if (indentOf(second) !== quoted || indentOf(wanted) !== quoted || !/^[ \t]*[\w#/]/.test(second)) return undefined;
  if (quoted || wanted.includes(`\n${old}`)) return lineStart;
  const following = /^[^\n]*\n[\r\n]*([ \t]*)/.exec(text.slice(end - 1))?.[1] ?? "";
  return following.startsWith(left) ? lineStart : undefined;
}

/**
 * An edit that only adds text around `old` would match again after it was made, and add it twice.
 * One more space or bracket may well be meant.
 */
function isWithinWanted(text: ByteText, { start }: Span, { old, wanted }: Replacement): boolean {
  const at = wanted.indexOf(old);
  if (at < 0 || !/[^ \t\r\n()[\]{}]/.test(wanted.replace(old, ""))) return false;
  const splitsWord = (offset: number): boolean => offset > 0 && /\w\w/.test(text.slice(offset - 1, offset + 1));
  return ["\n", "\r\n"].some((lineEnd) => {
    const from = start - wanted.slice(0, at).replaceAll("\n", lineEnd).length;
    const form = wanted.replaceAll("\n", lineEnd);
    const endsMidWord = (at > 0 && splitsWord(from)) || (!wanted.endsWith(old) && splitsWord(from + form.length));
    return from >= 0 && text.startsWith(form, from) && !endsMidWord;
  });
}

function ambiguous(text: ByteText, path: string, spans: Span[], orElse: string): CinchError {
  const lines = [...new Set(spans.slice(0, MOST_PLACES_NAMED).map(({ start }) => lineNumberAt(text, start)))];
  const where = `line${lines.length > 1 ? "s" : ""} ${lines.join(", ")}${spans.length > MOST_PLACES_NAMED ? " and more" : ""}`;
  return refusal(
    `Not changed: old_string fits more than one place in ${path}, on ${where}.`,
    `Include more of the text around it${orElse}.`,
  );
}

function alreadyApplied(text: ByteText, path: string, { start }: Span): CinchError {
  return refusal(`Not changed: this edit appears to be already applied, at ${path}:${lineNumberAt(text, start)}.`);
}
