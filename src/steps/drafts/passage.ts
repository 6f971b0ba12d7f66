import type { Intent } from "../intent/intent.js";
import { stemsOf } from "../intent/keywords.js";
import { isCode } from "./syntax.js";

export interface Source {
  path: string;
  lines: readonly string[];
}

/** From line `start` up to, but without, line `end`. The first line is 0. */
export interface Span {
  start: number;
  end: number;
}

export interface Sighting {
  line: number;
  score: number;
}

/** In characters. The more that a small model has to copy, the likelier it is to copy all of it unchanged. */
const COMFORTABLE = 320;
export const LONGEST_PASSAGE = 700;
const MOST_SIGHTINGS = 20;
const MOST_LINES_UP = 40;
const CLOSER = /^\s*(?:[)\]}]|<\/|(?:end|fi|done|esac)\b)/;
const TABLE_HEADER = /^\[.*\]\s*$/;

export const indentOf = (line = ""): number => line.search(/\S|$/);
export const isBlank = (line = ""): boolean => line.trim() === "";
const sizeOf = ({ lines }: Source, { start, end }: Span): number => lines.slice(start, end).join("\n").length;

/** The parts of a file that a request is likely to be about. */
export interface Passages {
  likeliest: Span;
  /** The one block that holds all that the request speaks of, or else the likeliest again. */
  focused: Span;
  /** The one line that it points to most, with what belongs under it, if that is less than `focused`. */
  line: Span | undefined;
  runnerUp: Span | undefined;
}

export function passagesFor(source: Source, intent: Intent, keywords: string[]): Passages | undefined {
  const whole = { start: 0, end: source.lines.length };
  const { line: named = 0 } = intent.details;
  const sighted = sightings(source, keywords).map(({ line }) => line);
  const likely = isBlank(source.lines[named - 1]) ? sighted : [named - 1, ...sighted];
  const anchors = intent.change.onlyAdds ? placesToAdd(source, intent, likely) : likely;
  const around = sizeOf(source, whole) <= COMFORTABLE ? [] : anchors.map((line) => passageAround(source, line));
  const [first, second] = [...around, whole].filter(
    (span, index, all) =>
      sizeOf(source, span) <= LONGEST_PASSAGE && all.findIndex(({ end }) => end === span.end) === index,
  );
  if (!first) return undefined;
  const [best] = likely;
  const isAnywhere = best === undefined || intent.details.isForEachPlace || anchors[0] !== best;
  const block = isAnywhere ? undefined : enclosingBlock(source, best);
  const focused = block && holdsAll(source, block, keywords) ? block : first;
  const line =
    isAnywhere || intent.change.onlyAdds ? undefined : blockAt(source, lineWithNumber(source, focused, intent) ?? best);
  const rest = { line: line && sizeOf(source, line) < sizeOf(source, focused) ? line : undefined, runnerUp: second };
  // A fault in a text is seldom among the words that describe it.
  if (!isCode(source.path) && intent.change.isComplaint && sizeOf(source, whole) <= LONGEST_PASSAGE)
    return { likeliest: whole, focused: whole, ...rest };
  // Code may need an import or an export as well. Of two like sections, a small model changes the first.
  if (!isCode(source.path)) return { likeliest: focused, focused, ...rest };
  // Shown only a type, it writes the type's functions again.
  const isFunction = /\b(?:def|function|func|fn)\b|=>/.test(source.lines.slice(focused.start, focused.end).join("\n"));
  return { likeliest: first, focused: isFunction && !intent.change.onlyAdds ? focused : first, ...rest };
}

/** In "people of exactly 65", the number points to one line, where the words point to its function. */
function lineWithNumber({ lines }: Source, { start, end }: Span, { details }: Intent): number | undefined {
  const holds = (line: string): boolean => details.numbers.some((number) => stemsOf(line).has(number));
  const found = lines.slice(start, end).findIndex(holds);
  return found < 0 || details.line ? undefined : start + found;
}

function holdsAll({ lines }: Source, { start, end }: Span, keywords: string[]): boolean {
  const [inside, anywhere] = [stemsOf(lines.slice(start, end).join("\n")), stemsOf(lines.join("\n"))];
  const held = keywords.filter((word) => anywhere.has(word));
  return end - start > 1 && held.every((word) => inside.has(word)) && held.some((word) => /\D/.test(word));
}

function placesToAdd({ lines }: Source, { details: { place } }: Intent, likely: number[]): number[] {
  const last = lines.findLastIndex((line) => !isBlank(line));
  if (place === "top") return [0, ...likely];
  const isFlat = lines.slice(0, last).every((line) => !isBlank(line) && indentOf(line) === 0);
  return place === "end" || (!place && isFlat) ? [last, ...likely] : [...likely, last];
}

/** The lines that hold the request's words, best first. A rare word counts for more, and so does one nearby. */
export function sightings(source: Source, keywords: string[]): Sighting[] {
  const stems = source.lines.map(stemsOf);
  const weights = keywords.map((keyword) => {
    const holders = stems.filter((line) => line.has(keyword)).length;
    // A name from the code is surer than a plain word, and a number least sure.
    const certainty = /^\d+$/.test(keyword) ? 0.5 : keyword.includes("_") || keyword.length > 6 ? 1.5 : 1;
    return { keyword, weight: holders && certainty * Math.log(1 + stems.length / holders) };
  });
  const scoreOf = ({ start, end }: Span): number =>
    weights.reduce(
      (sum, { keyword, weight }) => sum + (stems.slice(start, end).some((line) => line.has(keyword)) ? weight : 0),
      0,
    );
  const best = (all: Sighting[]): Sighting[] => all.sort((a, b) => b.score - a.score).slice(0, MOST_SIGHTINGS);
  const own = stems.map((_, line) => ({ line, score: scoreOf({ start: line, end: line + 1 }) }));
  return best(
    best(own.filter(({ score }) => score > 0)).map(({ line, score }) => ({
      line,
      score: score + scoreOf(enclosingBlock(source, line)),
    })),
  );
}

/** A line with all that belongs under it: a function with its body, or a heading with its section. */
export function blockAt({ path, lines }: Source, start: number): Span {
  const first = lines[start] ?? "";
  const level = /\.(?:md|markdown)$/i.test(path) ? /^#+(?= )/.exec(first)?.[0].length : undefined;
  const belongs = (line: string): boolean => {
    if (level) return (/^#+(?= )/.exec(line)?.[0].length ?? Infinity) > level;
    if (TABLE_HEADER.test(first)) return !TABLE_HEADER.test(line);
    const isItem = first.endsWith(":") && !/^\s*- /.test(first) && line.startsWith("- ", indentOf(first));
    return indentOf(line) > indentOf(first) || isItem;
  };
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (isBlank(line)) continue;
    const closes = (end > start + 1 || /[([{]$/.test(first)) && indentOf(line) === indentOf(first) && CLOSER.test(line);
    if (!closes && !belongs(line)) break;
    end = at + 1;
    if (closes && !belongs(line) && !/[([{:]$/.test(line)) break;
  }
  return { start, end };
}

/** The widest block around a line that is still easy to copy. */
function enclosingBlock(source: Source, line: number): Span {
  const own = blockAt(source, line);
  let widest = sizeOf(source, own) <= LONGEST_PASSAGE ? own : { start: line, end: line + 1 };
  for (let start = line - 1; start >= Math.max(0, line - MOST_LINES_UP); start--) {
    if (sizeOf(source, { start, end: widest.end }) > COMFORTABLE) break;
    const block = isBlank(source.lines[start]) ? undefined : blockAt(source, start);
    if (block && block.end >= widest.end && sizeOf(source, block) <= COMFORTABLE) widest = block;
  }
  return widest;
}

/** A line that is in no small block comes with its neighbours, which show the form that it has to keep. */
function passageAround(source: Source, line: number): Span {
  const span = enclosingBlock(source, line);
  if (span.end - span.start > 1) return span;
  const { lines } = source;
  const isNeighbour = (at: number): boolean =>
    !isBlank(lines[at]) &&
    indentOf(lines[at]) === indentOf(lines[line]) &&
    !CLOSER.test(lines[at] ?? "") &&
    blockAt(source, at).end === at + 1 &&
    sizeOf(source, span) < COMFORTABLE / 2;
  for (let isGrowing = true; isGrowing; ) {
    const [up, down] = [isNeighbour(span.start - 1), isNeighbour(span.end)];
    span.start -= Number(up);
    span.end += Number(down);
    isGrowing = up || down;
  }
  return span;
}
