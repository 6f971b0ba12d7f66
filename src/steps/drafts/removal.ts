import { keywordsOf, stemsOf } from "../keywords.js";
import { removalIn } from "../slips/requests.js";
import { blockAt, indentOf, isBlank, type Source, type Span, sightings } from "./passage.js";

/** Kinds of thing that fill whole lines. */
const KIND =
  /\b(?:lines?|rows?|entr(?:y|ies)|statements?|calls?|functions?|methods?|class(?:es)?|comments?|rules?|sections?|blocks?|keys?|items?|bullets?)\b/gi;
const PART_OF_A_LINE =
  /\b(?:words?|columns?|parameters?|arguments?|attributes?|prefix|suffix|duplicates?|trailing|extra)\b/i;
/** The request's words may then name what has to stay. */
const INDIRECT = /\b(?:except|but|not|other|keep\w*|leav\w+|above|below|after|before|first|last|second|than)\b/i;
const MOST_PLACES = 40;
const EACH = /\b(?:all|every|both|lines|rows|entries|prints|statements|calls|comments|items)\b/i;

/**
 * The file without the lines that a request asks to have removed, if its words single them out.
 * Asked to leave something out, a small model mostly copies it, or puts `pass` in its place.
 */
export function withoutNamedLines(source: Source, request: string): string[] | undefined {
  const object = removalIn(request);
  if (!object || PART_OF_A_LINE.test(object) || INDIRECT.test(object)) return undefined;
  const keywords = keywordsOf(object.replace(KIND, ""));
  const held = source.lines.map(stemsOf).map((stems) => keywords.filter((word) => stems.has(word)).join());
  const found = sightings(source, request).filter(({ line }) => held[line]);
  const [best] = found;
  if (!best) return undefined;
  const isEach = EACH.test(object);
  const tied = isEach
    ? held.flatMap((words, line) => (words === held[best.line] ? line : []))
    : found.filter(({ score }) => score === best.score).map(({ line }) => line);
  if (tied.length > MOST_PLACES || (!isEach && / and /.test(object))) return undefined;
  const blocks = tied.map((line) => blockAt(source, line));
  const outermost = blocks.filter(({ start }) => !blocks.some((other) => other.start < start && start < other.end));
  if (outermost.length > 1 && !isEach) return undefined;
  const fillsLines = object.search(KIND) >= 0 || /\b(?:print|log)/i.test(object);
  if (!fillsLines && tied.some((line) => holdsList(source, line))) return undefined;
  const spans = outermost.map((block) => withSurroundings(source.lines, block));
  return source.lines.filter((_, line) => !spans.some(({ start, end }) => start <= line && line < end));
}

/** Only one of the things on such a line is meant. */
function holdsList({ path, lines }: Source, line: number): boolean {
  return !/\.(?:csv|tsv|md|txt)$/i.test(path) && /,\s*[^\s)\]}]/.test(lines[line] ?? "");
}

/** A block goes with its decorators, and leaves one gap where there were two. */
function withSurroundings(lines: readonly string[], block: Span): Span {
  let { start, end } = block;
  while (end - start > 1 && lines[start - 1]?.startsWith("@", indentOf(lines[start]))) start--;
  const isLast = lines.slice(end).every(isBlank) || indentOf(lines[end]) < indentOf(lines[start]);
  if (isBlank(lines[start - 1]) && !lines.slice(end).every(isBlank)) while (isBlank(lines[end])) end++;
  if (isLast && end === block.end) while (start > 0 && isBlank(lines[start - 1])) start--;
  return { start, end };
}
