import { EXAMPLE_NAME } from "../../prompt/example.js";
import { asksToAdd, asksToCut, isComplaint, quotedIn } from "../slips/requests.js";
import { isInOrder } from "./mend.js";
import { breaksSyntax } from "./syntax.js";

export interface Change {
  path: string;
  before: string;
  after: string;
  request: string;
}

const COMMENT = /(?:^|\s)(?:#|\/\/) .*/gm;
const DEFINED_NAME = /(?<=\b(?:def|function|func|fn|class) )\w+(?= ?[(:{])/g;
const HAS_NO_COMMENTS = /\.(?:md|markdown|txt|csv)$/i;
const NEW_NUMBER = /\bto (\d+(?:\.\d+)*)(?=[.,?!]?$| (?:in|and|for|please)\b)/g;
/** A change that was not asked to remove anything may replace this many lines outright, or else lose a few words. */
const MOST_LINES_REPLACED = 2;
const MOST_WORDS_LOST = 6;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const squeezed = (text: string): string => text.replace(/\s/g, "").toLowerCase();

/** Why a change cannot be the one that was asked for, if it cannot. One that passes may still be wrong. */
export async function doubtAbout(change: Change): Promise<string | undefined> {
  const { path, before, after, request } = change;
  if (after === before) return "it changed nothing";
  if (await breaksSyntax(path, before, after)) return "it broke the file's syntax";
  if (after.includes(EXAMPLE_NAME) && !`${before} ${request}`.toLowerCase().includes(EXAMPLE_NAME))
    return "it copied from the example";
  if (onlyComments(change)) return "it changed only comments";
  if (losesText(change)) return "it lost some of the file";
  const missing = textsAskedFor(request, before).find((text) => !squeezed(after).includes(squeezed(text)));
  return missing && `it lacked "${missing}"`;
}

function onlyComments({ path, before, after, request }: Change): boolean {
  const code = (text: string): string => squeezed(text.replace(COMMENT, ""));
  const mayBeMeant = /\b(?:comment|doc|note|todo|typo|spell|header|licen[cs]e|copyright)/i.test(request);
  const hasNew = (after.match(COMMENT)?.length ?? 0) > (before.match(COMMENT)?.length ?? 0);
  return !HAS_NO_COMMENTS.test(path) && !mayBeMeant && hasNew && code(before) === code(after);
}

function losesText({ before, after, request }: Change): boolean {
  if (asksToCut(request)) return false;
  const [old, fresh] = [wordsOf(before), wordsOf(after)];
  if (asksToAdd(request)) return !isInOrder(old, fresh);
  const present = new Set(fresh);
  const isGone = (name: string): boolean => !present.has(name) && !/\b(?:re)?name|\bcalled\b|typo|spel/i.test(request);
  if (before.match(DEFINED_NAME)?.some(isGone)) return true;
  const gone = before.split("\n").flatMap((line) => wordsOf(line).filter((word) => !present.has(word)).length || []);
  const replaced = gone.length > MOST_LINES_REPLACED ? gone.reduce((sum, words) => sum + words) : 0;
  const isHalved = gone.length > 1 && fresh.length * 2 < old.length;
  return isHalved || Math.max(replaced, old.length - fresh.length) > MOST_WORDS_LOST;
}

/** What the request spells out and the file lacks. In a complaint, a quotation is more often an error message. */
function textsAskedFor(request: string, before: string): string[] {
  if (isComplaint(request) || asksToCut(request)) return [];
  const numbers = Array.from(request.matchAll(NEW_NUMBER), ([, number = ""]) => number);
  return [...quotedIn(request), ...numbers].filter((text) => !squeezed(before).includes(squeezed(text)));
}
