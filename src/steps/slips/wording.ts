/** What the words of a final answer say about the work. English only: other languages raise no doubt. */

const MAX_READ = 4000;
export const FILE = /(?<![\w./-])(?:[\w.-]{1,80}\/){0,12}[\w-]{0,80}[A-Za-z_][\w-]{0,80}\.[A-Za-z]\w{0,7}\b/;
const CHANGED =
  "(?:saved|written|wrote|rewrote|created|updated|edited|modified|changed|replaced|renamed|added|appended|inserted|removed|deleted|fixed|corrected|implemented|applied|moved|copied|bumped)";
const ADVERBS = "(?:(?:now|just|also|successfully) )*";
const OWN_CHANGE = new RegExp(`\\bI(?:'ve| have)? ${ADVERBS}${CHANGED}\\b|^Saved\\b`, "i");
const SOME_CHANGE = new RegExp(
  `^${ADVERBS}${CHANGED}\\b|\\b(?:has|have) ${ADVERBS}been ${ADVERBS}${CHANGED}\\b|\\b${CHANGED} successfully`,
  "i",
);
const PASSING =
  /\b(?:tests?|suite|checks|build) (?:(?:are|is|now|all|still|have|has) )*(?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed))\b/i;
const HEDGED =
  /\b(?:not|no|never|if|once|when|whether|until|unless|should|would|could|may|might|to|says?|ensure|sure|but|except)\b|n't|\?/i;
const PROMISE =
  /^(?:(?:ok(?:ay)?|next|now|first|then|so|sure|alright|great|finally)[,:!]? )*(?:I(?:'ll| will|'m going to| am going to| need to)|let me|let's) (?!know|wait|leave|stop|keep|be |not |need |remember|hold|stand|explain|summari)/i;
const CONDITIONAL = /\b(?:if|once|when|whenever|unless|you)\b|\?/i;
const DECLINES =
  /\b(?:cannot|can't|could not|unable to) be \w+ (?:with|using) the (?:\w+ )?(?:tools|functions)\b|\b(?:don't|do not) have (?:the |direct )?(?:access|ability|capability|tools) to (?:your|the|\w+) (?:\w+ )?(?:files?|file system|commands|code|repository|project)\b|\bI(?: cannot| can't| am unable to|'m unable to) (?:directly )?(?:access|read|open|run|execute|edit|modify|create) (?:your |local |any )?(?:files|commands|code)\b/i;
const GIVES_UP =
  /\b(?:I (?:cannot|can't|couldn't|could not)|unable to|not possible|sorry|please (?:provide|check|make sure|ensure|try))\b/i;

/** The sentences of a text's start and end, without its code blocks and quotations. */
export function sentencesOf(text: string): string[] {
  const excerpt = text.length > 2 * MAX_READ ? `${text.slice(0, MAX_READ)}\n${text.slice(-MAX_READ)}` : text;
  return excerpt
    .replace(/```[\s\S]*?```|^>.*/gm, "")
    .replaceAll("’", "'")
    .split(/(?<=[.!?])\s+|\n/)
    .map((sentence) => sentence.replace(/^[\s*#-]+/, "").trim())
    .filter(Boolean);
}

/** Only a specific claim counts: the model says that it made a change, or that a file got one. */
export function claimsChange(answer: string): boolean {
  return sentencesOf(answer).some((sentence) => {
    const claim =
      OWN_CHANGE.exec(sentence) ??
      (FILE.test(sentence) || /\bfile\b/i.test(sentence) ? SOME_CHANGE.exec(sentence) : null);
    if (!claim || HEDGED.test(sentence.slice(0, claim.index))) return false;
    return !/^ (?:no|nothing|none)\b/i.test(sentence.slice(claim.index + claim[0].length));
  });
}

export function claimsPassing(answer: string): boolean {
  return sentencesOf(answer).some(
    (sentence) => PASSING.test(sentence) && !HEDGED.test(sentence.replace(/ to /g, " ")) && !/\bfail/i.test(sentence),
  );
}

export function promisesMore(answer: string): boolean {
  const last = sentencesOf(answer).at(-1) ?? "";
  return PROMISE.test(last) && !CONDITIONAL.test(last);
}

export function declines(answer: string): boolean {
  return sentencesOf(answer)
    .slice(0, 2)
    .some((sentence) => DECLINES.test(sentence));
}

export function givesUp(answer: string): boolean {
  return sentencesOf(answer).some((sentence) => GIVES_UP.test(sentence));
}
