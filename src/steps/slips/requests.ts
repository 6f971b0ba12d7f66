/** What the words of a request ask for. English only: a request in another language narrows no choice. */

import { FILE, sentencesOf } from "./wording.js";

const COURTESY =
  /(?<=^|, )(?:(?:please|hey|hi|ok(?:ay)?|now|also|just|let's|go ahead and|(?:can|could|would|will) you|I(?: want| need|'d like| would like) you to),? )+/gi;
const CLAUSE = "(?:^|^in \\S+,? |[,;:] |\\b(?:and|then|please|so) )";
const ADDS = "add|append|insert|prepend|put|include";
const REMOVES = "remove|delete|drop|strip|erase|get rid of|take(?= .*\\b(?:out|off)\\b)";
const ALTERS =
  "fix|rename|replace|bump|change|update|edit|set|move|copy|correct|modify|rewrite|refactor|swap|switch|enable|disable|turn|increase|decrease|raise|lower|reduce|mark|uncomment|comment out";
const CREATES = "create|write|save|implement|generate|duplicate|make(?! sure)|give(?! me)";
const verbs = (list: string): RegExp => new RegExp(`${CLAUSE}(${list})\\b`, "i");
const [ADDING, REMOVING, ALTERING] = [verbs(ADDS), verbs(REMOVES), verbs(ALTERS)];
const EDITING = verbs(`${ADDS}|${REMOVES}|${ALTERS}`);
const CHANGING = verbs(`${ADDS}|${REMOVES}|${ALTERS}|${CREATES}`);
const WISH = /\b(?:should(?:n't)?|must|needs?|ought to|ha(?:s|ve) to|supposed to)\b/i;
const FAULT =
  /\b(?:fix|bug|wrong|broken|typo|misspel\w+|missing|crash\w*|fails?|error|panics?|throws?|(?:won't|doesn't|does not) (?:parse|compile|load|run|work))\b/i;
const TO_BE_TOLD =
  /\b(?:explain|describe|summari[sz]e|show me|tell me|let me know)\b|^(?:show|list|read|review|find|look|check|count)\b/i;
const QUESTION =
  /^(?:[^,\n]{1,80}, )?(?:in |on |at )?(?:what|which|who|whose|where|when|why|how|is|are|does|did|do (?:I|we|you))\b/i;
const FILE_OPERATION = new RegExp(
  `${CLAUSE}(?:rename|move|delete|remove|copy|duplicate|back up|get rid of|make a (?:backup |duplicate )?(?:copy|backup) of) (?:(?:(?!from |in |of )[\\w*.-]+ ){0,4}(?:files?|folders?|director(?:y|ies))\\b|(?:the |my |old |unused |empty )*\`?${FILE.source}(?!.* from )(?!\`? (?:lines?|calls?|statements?|entry)))`,
  "i",
);
const QUOTED = /`([^`\n]{1,80})`|"([^"\n]{1,80})"|(?<!\w)'([^'\n]{1,80})'(?!\w)/g;

const TERM = `(?:${QUOTED.source}|([^\\s,]{1,80}?))`;
const KIND = "(?:function|method|class|variable|constant|key|field|parameter|argument|helper|property|setting|column)";
const BEFORE_TERM = `(?:(?:the|every|all|each|word|text|name|of|occurrences?|uses?|called|named|\\w+(?= ${KIND} (?!to |in |with |should ))|${KIND}) )*`;
const PLACE = "(?:,? (?:in|everywhere|throughout|across|wherever)\\b(?: [^\\s,]+){0,5}?)?";
const AND_ITS_USES = "(?:,? (?:and (?:update|fix|change)|including|along with|both)\\b.*)?";
const RENAMINGS = [
  `(?:rename|replace|change (?=(?:the name|every|all)\\b|the \\w+ name)) ?${BEFORE_TERM}${TERM}(?: ${KIND})?${PLACE} (?:to|with|as) ${TERM}`,
  `${BEFORE_TERM}${TERM}(?: ${KIND})?${PLACE} (?:should|must|needs to|ought to) be (?:called|named|renamed(?: to)?) ${TERM}`,
].map((form) => new RegExp(`^(?:in \\S+ )?${form}(?: instead)?${PLACE}${AND_ITS_USES}(?:,? please)?[.?!]?$`, "i"));
const LONGEST_RENAMING = 200;

/** The sentences, each as the bare order or question that it is. */
function ordersIn(request: string): string[] {
  return sentencesOf(request).map((sentence) => sentence.replace(COURTESY, ""));
}

const says = (request: string, verb: RegExp): boolean =>
  ordersIn(request).some((order) => !QUESTION.test(order) && !/^(?:do not|don't)\b/i.test(order) && verb.test(order));

/** An order to change a file that it names, to fix or rename something, or to give something a value. */
export function asksForChange(request: string): boolean {
  return (
    says(request, verbs("fix|rename|replace|bump|(?:set|change) \\S+ to")) ||
    says(request, FILE_OPERATION) ||
    ordersIn(request).some((order) => FILE.test(order) && says(order, CHANGING))
  );
}

/** Given the file that it is about, the request wants it changed, though it may only say how things should be. */
export function impliesChange(request: string): boolean {
  if (asksForChange(request) || says(request, EDITING)) return true;
  return !asksToBeTold(request) && !asksToRun(request) && (says(request, WISH) || says(request, FAULT));
}

export function asksToAdd(request: string): boolean {
  return says(request, ADDING) && !says(request, ALTERING) && !asksToCut(request) && !/\binstead\b/i.test(request);
}

/** The words for what is to go, without those for where it is, if a removal is all that is asked for. */
export function removalIn(request: string): string | undefined {
  const order = ordersIn(request).find((sentence) => says(sentence, REMOVING));
  if (!order || says(request, ALTERING) || says(request, ADDING)) return undefined;
  const [lead = "", , rest = ""] = order.split(REMOVING);
  const [object = ""] = rest.split(/ (?:from|in|of|out|off|under|inside|since|because)\b|[,;] /);
  return /^ (?:it|them|that)\W*$/.test(object) ? lead.replace(/\bnot\b/, "") : object;
}

/** Some of the file may rightly be gone afterwards. */
export function asksToCut(request: string): boolean {
  return (
    says(request, REMOVING) ||
    /\b(?:cut|move|merge|inline|replace|rewrite|simplify|shorten|clean|keep|only)\b/i.test(request)
  );
}

export function isComplaint(request: string): boolean {
  return FAULT.test(request);
}

export function asksForNewFile(request: string): boolean {
  return /\b(?:create|write|save|copy|move|rename|generate|new|(?:need|want|make|add|like) an?|tests?)\b/i.test(
    request,
  );
}

export function asksToRun(request: string): boolean {
  return /^(?:run|execute)\b/i.test(ordersIn(request)[0] ?? "");
}

/** An order to run something, or to do something to a file as a whole. */
export function asksForCommand(request: string): boolean {
  return asksToRun(request) || says(request, FILE_OPERATION);
}

/** It names a file, and does not merely ask to be told about it. */
export function asksForWork(request: string): boolean {
  return !asksToBeTold(request) && ordersIn(request).some((order) => FILE.test(order));
}

export function asksToBeTold(request: string): boolean {
  return ordersIn(request).some((order) => QUESTION.test(order) || TO_BE_TOLD.test(order)) && !asksForChange(request);
}

export function isQuestion(request: string): boolean {
  return QUESTION.test(request) && !asksForChange(request);
}

export function asksWhere(request: string): boolean {
  return /\b(?:where|wh(?:ich|at) (?:\w+ )?files?)\b/i.test(request) && asksToBeTold(request);
}

export function asksAboutProject(request: string): boolean {
  return (
    isQuestion(request) &&
    /\b(?:files?|folders?|director(?:y|ies)|project|repo(?:sitory)?|code(?:base)?|define[ds]?)\b/i.test(request)
  );
}

export function quotedIn(request: string): string[] {
  return Array.from(request.matchAll(QUOTED), (match) => match[1] ?? match[2] ?? match[3] ?? "");
}

export interface Renaming {
  from: string;
  to: string;
  /** A name in code, as against a piece of text. */
  isName: boolean;
}

/** What a request says that is only "rename A to B", "replace A with B" or "A should be called B". */
export function renamingIn(request: string): Renaming | undefined {
  const [order = "", another] = ordersIn(request);
  if (another || order.length > LONGEST_RENAMING || says(request, FILE_OPERATION)) return undefined;
  const terms = RENAMINGS.flatMap((form) => form.exec(order)?.slice(1) ?? []).filter(Boolean);
  const [from, to] = terms.map((term) => term.replace(/(?<=\w)\(\)$/, ""));
  return from && to && from !== to ? { from, to, isName: /\b(?:re)?named?\b|\bcalled\b/i.test(order) } : undefined;
}
