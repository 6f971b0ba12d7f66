import { asksForCommand, ordersIn, QUOTED } from "../slips/requests.js";
import { wholeWord } from "../subject.js";

export interface Renaming {
  from: string;
  to: string;
  /** A name in code, as against a piece of text. */
  isName: boolean;
}

const TERM = `(?:${QUOTED.source}|([^\\s,]{1,80}?))`;
const KIND = "(?:function|method|class|variable|constant|key|field|parameter|argument|helper|property|setting|column)";
const BEFORE_TERM = `(?:(?:the|every|all|each|word|text|name|of|occurrences?|uses?|called|named|\\w+(?= ${KIND} (?!to |in |with |should ))|${KIND}) )*`;
const A_FILE = "`?[\\w./-]*\\.\\w+`?";
const ALL_FILES = "(?:(?:the|this|my|all|both|whole|entire) )+(?:project|repo\\w*|code\\w*|files?|script)";
/** A narrower place, such as one function, is left to the model. */
const PLACE = `(?:,? (?:(?:every|wher)\\w+(?: it(?:'s| is)? \\w+)?|(?:in|throughout|across) (?:${A_FILE}(?: and ${A_FILE})?|${ALL_FILES}))){0,2}`;
const AND_ITS_USES = "(?:,? (?:and update|including|along with)(?: [^\\s,]+){0,5}?)?";
const FORMS = [
  `(?:rename|replace|change (?=(?:the name|every|all)\\b|the \\w+ name)) ?${BEFORE_TERM}${TERM}(?: ${KIND})?${PLACE} (?:to|with|as) ${TERM}`,
  `${BEFORE_TERM}${TERM}(?: ${KIND})?${PLACE} (?:should|must|needs to|ought to) be (?:called|named|renamed(?: to)?) ${TERM}`,
].map(
  (form) => new RegExp(`^(?:in ${A_FILE},? )?${form}(?: instead)?${PLACE}${AND_ITS_USES}(?:,? please)?[.?!]?$`, "i"),
);
const LONGEST_REQUEST = 200;
const NOT_A_NAME = new RegExp(`^(?:it|this|that|them|these|those|${KIND})$`, "i");
const PLAIN_WORD = /^[a-z]+$/;
const SAYS_LITERAL = /["'`]|\b(?:word|text|every|occurrences?)\b|\.(?:md|txt|csv|html)\b/i;
const CODE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|c|h|cc|cpp|cs|rb|php|swift|lua|sh|bash)$/i;
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/;
const CODE_IN_STRING = /\{[^{}\n]*\}|\$\w+/g;

/** What a request says that is only "rename A to B", "replace A with B" or "A should be called B". */
export function renamingIn(request: string): Renaming | undefined {
  const [order = "", another] = ordersIn(request);
  if (another || order.length > LONGEST_REQUEST || asksForCommand(request)) return undefined;
  const terms = FORMS.flatMap((form) => form.exec(order)?.slice(1) ?? []).filter(Boolean);
  const [from, to] = terms.map((term) => term.replace(/(?<=\w)\(\)$/, ""));
  if (!from || !to || from === to || NOT_A_NAME.test(from)) return undefined;
  const isName = /\b(?:re)?named?\b|\bcalled\b/i.test(order);
  // "Replace tabs with spaces" describes a change, and does not spell it.
  const describes = !isName && PLAIN_WORD.test(from) && PLAIN_WORD.test(to) && !SAYS_LITERAL.test(order);
  return describes ? undefined : { from, to, isName };
}

/** A name that is a plain word means something else in a document or in data. */
export function reaches({ from, isName }: Renaming, path: string): boolean {
  return !isName || !PLAIN_WORD.test(from) || CODE_FILE.test(path);
}

/** The text with every `from` replaced. In code, a name that is a plain word stays where a message merely uses it. */
export function renamed(path: string, text: string, { from, to, isName }: Renaming): string {
  const word = new RegExp(wholeWord(from), "g");
  const everywhere = (part: string): string => part.replace(word, () => to);
  if (!isName || !CODE_FILE.test(path) || !PLAIN_WORD.test(from)) return everywhere(text);
  return text.replace(new RegExp(`${STRING.source}|${word.source}`, "g"), (match) =>
    match === from ? to : match.replace(CODE_IN_STRING, everywhere),
  );
}
