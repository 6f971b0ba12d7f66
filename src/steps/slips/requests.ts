/** What the words of a request ask for. English only: a request in another language asks for none of these. */

import { FILE, sentencesOf } from "./wording.js";

const COURTESY =
  /(?<=^|, )(?:(?:please|hey|hi|ok(?:ay)?|now|also|just|let's|go ahead and|(?:can|could|would|will) you|(?:can|could) we|I(?: want| need|'d like| would like) you to),? )+/gi;
const CLAUSE = "(?:^|^in \\S+,? |[,;:] |\\b(?:and|then|please|so) )";
const ADDS = "add|append|insert|prepend|put|include";
const REMOVES = "remove|delete|drop|strip|erase|get rid of|take(?= .*\\b(?:out|off)\\b)";
const ALTERS =
  "fix|rename|replace|bump|change|update|edit|set|move|copy|correct|modify|rewrite|refactor|swap|switch|enable|disable|turn|increase|decrease|raise|lower|reduce|mark|uncomment|comment out|make(?= (?:it|them|the|this) )";
const CREATES = "create|write|save|implement|generate|duplicate|make(?! sure)|give(?= (?!me )\\S+ an? )";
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
  /^(?:[^,\n]{1,80}, )?(?:in |on |at )?(?:wh(?:at|ich|o|ose|y)(?! I | we )|how|wh(?:ere|en)(?:'s| (?:is|are|was|were|do|does|did|can|will|should|in))|is|are|does|did|do (?:I|we|you)|(?:can|could|should|would|will|has)(?=.*\?$))\b/i;
/** What it names is not ordered: it hangs on a condition, or is over. */
const NO_ORDER = /^(?:if|unless|thanks|thank you)\b|\b(?:unless|whether|if (?:it|they|nothing|nobody))\b/i;
const FORBIDDING = /(?:^|, |\b(?:please|but|and) )(?:do not|don't|never)\b[^,;]*/gi;
const FILE_VERB = "rename|move|delete|remove|copy|duplicate|back up|get rid of|make a (?:\\w+ )?(?:copy|backup) of";
const FILE_OPERATION = new RegExp(
  [
    `${CLAUSE}(?:${FILE_VERB}) (?:(?!from |in |of )[\\w*.-]+ ){0,4}(?:files?|folders?|director(?:y|ies))\\b`,
    // Something that is removed from or in a place is more often text than a file.
    `${CLAUSE}(?:${FILE_VERB}) (?:the |my |old |unused |empty )*\`?(?<operand>${FILE.source})(?!\`? (?:lines?|calls?|statements?|entry)\\b)(?!.* (?:from|in) (?!.*\\b(?:folder|directory|to)\\b))`,
    `^\`?${FILE.source}\`? (?:belongs in|should be (?:called|named|renamed|moved|deleted)|(?:is|isn't) (?!missing).*\\b(?:${FILE_VERB}) it\\b)`,
  ].join("|"),
  "i",
);
export const QUOTED = /`([^`\n]{1,80})`|"([^"\n]{1,80})"|(?<!\w)'([^'\n]{1,80})'(?!\w)/g;

/** The sentences, each as the bare order or question that it is. */
export function ordersIn(request: string): string[] {
  return sentencesOf(request).map((sentence) => sentence.replace(COURTESY, ""));
}

const says = (request: string, verb: RegExp): boolean =>
  ordersIn(request).some(
    (order) => !QUESTION.test(order) && !NO_ORDER.test(order) && verb.test(order.replace(FORBIDDING, "")),
  );

export function forbidsChange(request: string): boolean {
  return /\b(?:do not|don't|without) (?:chang|edit|touch|modify)\w* (?:anything|any files?|it)(?! else| other| but| except)\b/i.test(
    request,
  );
}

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
  if (forbidsChange(request) || /\b(?:gone|fixed|solved|works)\b/i.test(request)) return false;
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
  return /^ (?:it|them|that|its (?:row|line|entry))\W*$/.test(object) ? lead.replace(/\bnot\b/, "") : object;
}

/** Some of the file may rightly be gone afterwards. */
export function asksToCut(request: string): boolean {
  return (
    says(request, REMOVING) ||
    /\b(?:cut|move|merge|inline|replace|rewrite|simplify|shorten|clean|keep|only)\b/i.test(request)
  );
}

/** The file in "move X from a.py to b.py". */
export function fileMovedFrom(request: string): string | undefined {
  const moving = new RegExp(`^move .{1,100}? (?:from|out of) \`?(${FILE.source})`, "i");
  return ordersIn(request).flatMap((order) => moving.exec(order)?.[1] ?? [])[0];
}

export function isComplaint(request: string): boolean {
  return FAULT.test(request);
}

export function asksForNewFile(request: string): boolean {
  return /\b(?:create|write|save|copy|move|rename|generate|new|(?:need|want|make|add|like) an?|add (?:\w+ )?tests?)\b/i.test(
    request,
  );
}

export function asksToRun(request: string): boolean {
  const [order = ""] = ordersIn(request);
  const keepsOutput =
    /^(?:put|save|write|store|capture|send|redirect) (?:the )?(?:output of|what \S+ prints|\S+'s output)\b/i;
  return /^(?:run|execute)\b/i.test(order) || keepsOutput.test(order);
}

/** The file that is to be moved, copied or deleted, if the request names it straight after the verb. */
export function operandOf(request: string): string | undefined {
  return FILE_OPERATION.exec(ordersIn(request).join(" "))?.groups?.operand;
}

/** An order to run something, or to do something to a file as a whole. */
export function asksForCommand(request: string): boolean {
  return asksToRun(request) || says(request, FILE_OPERATION);
}

/** It names a file, and does not merely ask to be told about it. */
export function asksForWork(request: string): boolean {
  return !asksToBeTold(request) && ordersIn(request).some((order) => FILE.test(order));
}

/** The last sentence decides: "Why does it crash? Sort it out." is an order. */
export function asksToBeTold(request: string): boolean {
  const last = ordersIn(request).at(-1) ?? "";
  return (QUESTION.test(last) || TO_BE_TOLD.test(last)) && !asksForChange(request) && !says(request, EDITING);
}

export function isQuestion(request: string): boolean {
  return QUESTION.test(ordersIn(request).at(-1) ?? "") && asksToBeTold(request);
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
