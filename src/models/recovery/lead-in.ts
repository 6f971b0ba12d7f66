/** What the words before a call say about it. English only: in other languages its place alone decides. */

const LAST_CLAUSE = /(?:e\.g\.|[^.!?\n])*\s*$/;
const EXAMPLE = /\b(?:for (?:example|instance)|e\.g|an example|would (?:write|send|emit|look|be))\b/i;
const REPORT =
  /\b(?:examples?|syntax(?! error)|format|looks? like|like (?:this|so)|such as|is how|says|contains|would|could(?! not)|won't|will not|never|do(?:n't| not) (?:run|send|call|use))\b/i;
const INTENT =
  /\b(?:let me|let's|I'll|I will(?! not| never)|I need|I'm going|I would like)\b(?! (?:to )?(?:show|explain))|^\s*(?:\w+ing|now|next|first|then)\b/i;
const STEP =
  /\b(?:let me|let's|I'll|I will|I need to|I'm going to) (?:now |first )?(?:read|open|look|check|run|use|call|search|list|find|write|create|edit|update|fix|start)\b/i;
const CONDITION = /\b(?:if|once|when|after|only|your?)\b/i;

function lastClause(before: string): string {
  return LAST_CLAUSE.exec(before)?.[0].replaceAll("’", "'") ?? "";
}

const lastSentence = (before: string): string => lastClause(before.trimEnd().replace(/[.!]$/, ""));

/** A finished sentence counts only where prose goes on after the call, since a model stops after one that it means. */
export function introducesExample(before: string, goesOn: boolean): boolean {
  const words = goesOn ? lastSentence(before) : lastClause(before);
  const fromIntent = words.slice(Math.max(0, words.search(INTENT)));
  return EXAMPLE.test(fromIntent) || (REPORT.test(words) && !INTENT.test(words));
}

/** Strict, because it is all that tells a call with no marker from a sample of JSON. */
export function announcesCall(before: string): boolean {
  const words = lastSentence(before);
  return STEP.test(words) && ![EXAMPLE, REPORT, CONDITION].some((doubt) => doubt.test(words));
}
