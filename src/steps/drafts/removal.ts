import type { Intent } from "../intent/intent.js";
import { keywordsOf, stemsOf } from "../intent/keywords.js";
import { blockAt, indentOf, isBlank, type Source, type Span, sightings } from "./passage.js";

/** Kinds of thing that fill whole lines. */
const KIND =
  /\b(?:lines?|rows?|entr(?:y|ies)|statements?|calls?|functions?|methods?|class(?:es)?|comments?|rules?|sections?|blocks?|keys?|items?|bullets?)\b/gi;
const PART_OF_A_LINE =
  /\b(?:words?|columns?|parameters?|arguments?|attributes?|docstrings?|decorators?|annotations?|hints?|prefix|suffix|duplicates?|trailing|extra)\b|\w's /i;
/** The request's words may then name what has to stay. */
const INDIRECT =
  /\b(?:except|but|not|other|keep\w*|leav\w+|above|below|after|before|first|last|second|than|over|less|more|where)\b/i;
/** These start many lines, and name none of them. */
const DECLARING =
  /\b(?:imports?|from|export|async|await|def|function|func|fn|class|const|let|var|pub|public|private|static|return|type)\b/gi;
const DISPARAGING = /\b(?:old|unused|stray|leftover|obsolete)\b/gi;
const DEFINING = /\b(?:def|function|func|fn|class) /;
const COMMENT = /^\s*(?:#|\/[/*]|<!--|;|--)/;
const MOST_PLACES = 40;
const EACH = /\b(?:all|every|both|lines|rows|entries|prints|statements|calls|comments|items|logs)\b/i;

/**
 * The file without the lines that a request asks to have removed, if its words single them out.
 * Asked to leave something out, a small model mostly copies it, or puts `pass` in its place.
 */
export function withoutNamedLines(source: Source, intent: Intent): string[] | undefined {
  const object = intent.change.removal;
  if (!object || PART_OF_A_LINE.test(object) || INDIRECT.test(object)) return undefined;
  // Without its dot, `console.log` is not taken for a file's name.
  const naming = object.replace(KIND, "").replace(DECLARING, "").replaceAll(".", " ");
  const named = keywordsOf(naming.replace(DISPARAGING, ""));
  const keywords = named.length > 0 ? named : keywordsOf(naming);
  const held = source.lines.map((line) => {
    const stems = isOfKind(line, object) ? stemsOf(line) : undefined;
    return keywords.filter((word) => stems?.has(word)).join();
  });
  const found = sightings(source, [...new Set([...keywords, ...intent.keywords])]).filter(({ line }) => held[line]);
  const [best] = found;
  if (!best) return undefined;
  const isEach = EACH.test(object);
  // "John Smith" is not the row of another John.
  const proper = keywordsOf(naming.match(/(?<= )[A-Z\d]\w*/g)?.join(" ") ?? "");
  if (proper.some((word) => !stemsOf(source.lines[best.line] ?? "").has(word))) return undefined;
  const isInOneFunction = (line: string): boolean =>
    DEFINING.test(line) && intent.keywords.some((word) => !keywords.includes(word) && stemsOf(line).has(word));
  if (isEach && source.lines.some(isInOneFunction)) return undefined;
  const tied = isEach
    ? held.flatMap((words, line) => (words === held[best.line] ? line : []))
    : found.filter(({ score }) => score === best.score).map(({ line }) => line);
  if (tied.length > MOST_PLACES || (!isEach && / and /.test(object))) return undefined;
  const blocks = tied.map((line) => blockAt(source, line));
  const outermost = blocks.filter(({ start }) => !blocks.some((other) => other.start < start && start < other.end));
  if (outermost.length > 1 && !isEach) return undefined;
  const fillsLines = object.search(KIND) >= 0 || /\b(?:print|log)/i.test(object);
  if (!fillsLines && !tied.every((line) => isNamedWhole(source, line, keywords))) return undefined;
  const spans = outermost.map((block) => withSurroundings(source.lines, block));
  return source.lines.filter((_, line) => !spans.some(({ start, end }) => start <= line && line < end));
}

function isOfKind(line: string, object: string): boolean {
  if (/\bcomments?\b/i.test(object)) return COMMENT.test(line);
  return !/\bcalls?\b/i.test(object) || !/\b(?:def|function|func|fn|import)\b/.test(line);
}

/** The words name the line itself, by its key or as a row, and not merely something on it. */
function isNamedWhole({ path, lines }: Source, at: number, keywords: string[]): boolean {
  const line = (lines[at] ?? "").replace(DECLARING, "").replace(/<[^<>]*>|\[[ x]\]|^\s*\d+\. /g, "");
  if (/\.(?:csv|tsv)$/i.test(path)) return at > 0;
  const head = stemsOf(/[\p{L}\p{N}_-]*[\p{L}\p{N}]/u.exec(line)?.[0] ?? "");
  const isProse = /\.(?:md|markdown|txt)$/i.test(path);
  if (isProse && /^\s*[-*+] (?:\S+ ?){1,5}$/.test(line)) return !line.includes(",");
  const isList = !isProse && /^[^=:(]*,\s*[^\s)\]}]/.test(line);
  return keywords.some((word) => head.has(word)) && !isList;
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
