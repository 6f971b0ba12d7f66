import { mentionedPaths } from "../../tools/files/named-paths.js";

/** Words that any request may hold, and that say nothing of where it belongs. */
const COMMON = new Set(
  `a about add all also am an and any anymore are as at be because been but by call called can change could delete did do
  does don drop each every file files fix folder for from get give gives go had has have how i if in instead into is it
  its just let like line lines look make many me more much my named need needs new no not now of off on one only or our
  out please project put rather remove rename replace rid say says set should so some take tell than that the their them
  then there these they this those through to too turn up update us use used want was we were what when where which who
  why will with would you your`.split(/\s+/),
);
const WORD = /[\p{L}\p{N}_]+/gu;
const BETWEEN_PARTS = /_+|(?<=\p{Ll})(?=\p{Lu})/u;

/** Enough to make "caching" meet "cache", and "returns" meet "return". */
function stem(word: string): string {
  const lower = word.toLowerCase();
  return lower.length > 3 ? lower.replace(/(?<=...)(?:ing|ed|ies|es|e|s|y)$/, "") : lower;
}

/** The stem of each word, and of each part of a name such as `maxSize`. */
export function stemsOf(text: string): Set<string> {
  const words = text.match(WORD) ?? [];
  return new Set(words.flatMap((word) => [word, ...word.split(BETWEEN_PARTS).filter(Boolean)]).map(stem));
}

export function withoutPaths(request: string): string {
  const files = mentionedPaths(request).filter(({ path }) => /\.[a-z]\w{0,3}$|\//.test(path));
  return files.reduce((text, { path }) => text.replaceAll(path, " "), request);
}

/** The stems of the words that tell what a request is about. */
export function keywordsOf(request: string): string[] {
  const words =
    withoutPaths(request)
      .replace(/['’](?:s|t|d|m|ll|re|ve)\b/g, "")
      .match(WORD) ?? [];
  return [...new Set(words.filter((word) => !COMMON.has(word.toLowerCase())).map(stem))];
}
