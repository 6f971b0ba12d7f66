import { FILE, sentencesOf } from "../slips/wording.js";

const COURTESY =
  /(?<=^|[,;] (?:so )?)(?:(?:please|pls|kindly|hey|hi|hello|ok(?:ay)?|oops|now|also|just|let's|go ahead and|(?:can|could|would|will) (?:you|u)(?: mind)?|(?:can|could) we|(?:is it|would it be) possible to|I(?: want| need|'d like| would like) you to),? )+/gi;
const THANKS = /,? (?:please|pls|thanks|thank you)(?=\W*$)/i;
const QUESTION =
  /^(?:[^,\n]{1,80}, (?!(?:which|who|where)\b.*[^?]$)|(?:\w+ )?question: )?(?:in |on |at )?(?:wh(?:ats?|ich|o|ose|y)(?! I | we )|how(?! about)|wh(?:ere|en)(?:'s| (?:is|are|was|were|do|does|did|can|will|should|in))|is(?=.*\?$| (?:there|it|the)\b)|are|does|did|do (?:I|we|you|the)|(?:can|could)(?! I (?:have|get)\b|.*\b(?:instead|as well|too|also)\b)(?=.*\?$)|(?:should|would|will|has)(?=.*\?$))\b/i;
/** What it names is not ordered: it hangs on a condition, is over, or is only to be explained. */
const NO_ORDER =
  /^(?:if|unless|thanks|thank you|(?:explain|describe|tell me|show me) (?:how|what happens))\b|\b(?:unless|whether|if (?:it|they|nothing|nobody))\b/i;
const FORBIDDING = /(?:^|, |\b(?:please|but|and) )(?:do not|don't|never)\b[^,;]*/gi;

/** Where a verb that gives an order can stand. */
export const CLAUSE = "(?:^|^in \\S+,? |[,;:] |\\b(?:and|then|please|so) )";
export const QUOTED = /`([^`\n]{1,80})`|"([^"\n]{1,80})"|(?<!\w)'([^'\n]{1,80})'(?!\w)/g;
/** A file's name, as a part of a larger pattern. */
export const A_FILE = `\`?(?:${FILE.source}(?:\\.\\w+)*|\\b\\d+\\.html\\b|\\b[A-Z][a-z]+file\\b)\`?`;

/** A request, taken apart. */
export interface Sentences {
  text: string;
  /** Each as the bare order, statement or question that it is. */
  all: string[];
  /** Without questions, conditions and prohibitions. */
  orders: string[];
  /** The last sentence decides: "Why does it crash? Sort it out." is no question. */
  endsInQuestion: boolean;
  says(pattern: RegExp): boolean;
}

export function sentencesIn(text: string): Sentences {
  const all = sentencesOf(text).map(withoutCourtesy);
  const orders = all
    .filter((sentence) => !QUESTION.test(sentence) && !NO_ORDER.test(sentence))
    .map((sentence) => sentence.replace(FORBIDDING, ""));
  const says = (pattern: RegExp): boolean => orders.some((order) => pattern.test(order));
  return { text, all, orders, endsInQuestion: QUESTION.test(all.at(-1) ?? ""), says };
}

/** To "Would you add it?", a small model says "Yes, I would". */
export function withoutCourtesy(text: string): string {
  const bare = text.replace(COURTESY, "").replace(THANKS, "");
  return bare !== text && !QUESTION.test(bare) ? bare.replace(/\?$/, ".") : bare;
}

/** Matches any of the verbs where it gives an order. */
export function ordering(verbs: string): RegExp {
  return new RegExp(`${CLAUSE}(${verbs})\\b`, "i");
}

export function quotedIn(text: string): string[] {
  return Array.from(text.matchAll(QUOTED), (match) => match[1] ?? match[2] ?? match[3] ?? "");
}

export function filesIn(text: string): string[] {
  return (text.match(new RegExp(A_FILE, "g")) ?? []).map((file) => file.replaceAll("`", ""));
}
