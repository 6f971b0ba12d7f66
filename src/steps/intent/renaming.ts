import { A_FILE, QUOTED, type Sentences } from "./sentences.js";

export interface Renaming {
  from: string;
  to: string;
  /** A name in code, as against a piece of text. */
  isName: boolean;
  /** A property of the same name is another thing. */
  isVariable: boolean;
  /** It speaks of more than the file that it names. */
  isProjectWide: boolean;
}

const TERM = `(?:${QUOTED.source}|([^\\s,]{1,80}?))`;
const KIND =
  "(?:function|method|class|type|interface|variable|constant|key|field|parameter|argument|helper|property|setting|column)";
const BEFORE_TERM = `(?:(?:the|every|all|each|word|text|name|of|occurrences?|uses?|called|named|\\w+(?= ${KIND} (?!to |in |with |should |is ))|${KIND}) ){0,6}`;
const ALL_FILES = "(?:(?:the|this|my|all|both|whole|entire) )+(?:project|repo\\w*|code\\w*|files?|script|places)";
const WHERE_USED = "(?:every|wher)\\w+(?: it(?:'s| is)? \\w+)?";
/** A narrower place, such as one function, is left to the model. */
const PLACE = `(?:,? (?:${WHERE_USED}|(?:in|throughout|across) (?:${A_FILE}(?: and (?:in )?${A_FILE})?|${ALL_FILES}))){0,2}`;
const AND_ITS_USES =
  "(?:,? (?:and update|including|along with)(?: [^\\s,]+){0,5}?|, \\w+ too)?(?:, (?:which|where)(?: \\w+){1,4})?";
const OLD = `${BEFORE_TERM}${TERM}(?: ${KIND})?${PLACE}`;
const IDENTIFIER = "`?([A-Za-z]\\w{0,60})`?";
const FORMS = [
  `(?=\\S*_)${IDENTIFIER} (?:->|→) ${IDENTIFIER}`,
  `s/${IDENTIFIER}/${IDENTIFIER}/g?`,
  `(?:rename|replace|change (?=(?:the name|every|all)\\b|the \\w+ name)) ?${OLD} (?:to|with|as|->|→) ${TERM}`,
  `${OLD} (?:should|must|needs to|ought to) be (?:called|named|renamed(?: to)?) ${TERM}`,
  `${OLD} is [\\w ]{1,30}[,;] (?:so )?(?:call it|name it|rename it to|(?<=\\bname\\b.*)change it to) ${TERM}`,
].map((form) => new RegExp(`^(?:in ${A_FILE},? )?${form}(?: instead)?${PLACE}${AND_ITS_USES}[.?!]?$`, "i"));
const LONGEST_REQUEST = 200;
const NOT_A_NAME = new RegExp(`^(?:it|this|that|them|these|those|${KIND})$`, "i");
/** A digit is a part of many other numbers, and a style of naming is no name. */
const NO_TERM = /^\d{1,2}$|^(?:snake|camel|pascal|kebab|upper|lower)[_-]?case$/i;
const SAYS_LITERAL = /["'`]|\b(?:word|text|every|occurrences?)\b|\.(?:md|txt|csv|html)\b/i;
const WHOLE_PROJECT =
  /\b(?:everywhere|across|project|codebase|repo|files|callers?|uses?|usages?|used|references|imports?)\b/i;
export const PLAIN_WORD = /^[a-z]+$/;

/** What a request says that is only "rename A to B", "replace A with B" or "A should be called B". */
export function renamingIn({ all: [order = "", another] }: Sentences): Renaming | undefined {
  if (another || order.length > LONGEST_REQUEST) return undefined;
  const terms = FORMS.flatMap((form) => form.exec(order)?.slice(1) ?? []).filter(Boolean);
  const [from, to] = terms.map((term) => term.replace(/(?<=\w)\(\)$/, ""));
  if (!from || !to || from === to || NOT_A_NAME.test(from) || NO_TERM.test(from) || NO_TERM.test(to)) return undefined;
  const isName = /\b(?:re)?named?\b|\bcall(?:ed| it)\b/i.test(order);
  // "Replace tabs with spaces" describes a change, and does not spell it.
  const describes = !isName && PLAIN_WORD.test(from) && PLAIN_WORD.test(to) && !SAYS_LITERAL.test(order);
  return describes
    ? undefined
    : { from, to, isName, isVariable: /\bvariable\b/i.test(order), isProjectWide: WHOLE_PROJECT.test(order) };
}
