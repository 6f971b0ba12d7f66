import { escapeRegExp } from "../../core/text.js";
import { withoutPaths } from "./keywords.js";
import { QUOTED, quotedIn } from "./sentences.js";

/** What a request says of the text that a change is to produce. */
export interface Details {
  quoted: string[];
  /** The versions, colours and settings that it spells out, and the numbers that it sets something to. */
  values: string[];
  /** Any other numbers, which in a request about code are often examples. */
  numbers: string[];
  /** Where in the file an addition goes. */
  place: "top" | "end" | "beside something" | undefined;
  /** The line that it names. The first is 1. */
  line: number | undefined;
  /** It may ask for more than one thing. */
  isCompound: boolean;
  /** What an addition is to become a part of, as in "add a docstring to load". */
  host: string | undefined;
  isForEachPlace: boolean;
  /** It picks lines by where they are or by what they lack, so any of them may go. */
  picksByPlace: boolean;
  isAboutLayout: boolean;
  isAboutComments: boolean;
  isAboutNames: boolean;
  isAboutSyntax: boolean;
}

const WITH_A_DIGIT = /(?<![\w#.=:/-])#?[\w.=:/-]{0,60}\d[\w.=:/-]{0,60}/g;
/** A number that counts, measures or gives an example, and need not appear as it stands. */
const NO_VALUE =
  /\b(?:lines?|rows?|by|first|last|not|than|from) \d[\d.]*|\d[\d.]* ?(?:%|percent|times|more|spaces|digits|decimals?|lines?|seconds?|minutes?|hours?|days?|weeks?|[kmg]b\b)|\b\d+(?:st|nd|rd|th)\b|\b(?:e\.g\.|for example|such as|like|so that)\s.*|\(.*?\)/gi;

function placeIn(text: string): Details["place"] {
  if (/\b(?:top|beginning|at the start|import|require|shebang|prepend)\b/i.test(text)) return "top";
  if (/\b(?:after|before|above|below|under|between|next to)\b/i.test(text)) return "beside something";
  return /\b(?:end|bottom|append)\b/i.test(text) && !/\b(?:list|section)\b/i.test(text) ? "end" : undefined;
}

export function detailsIn(text: string): Details {
  const tokens = (withoutPaths(text).replace(NO_VALUE, " ").match(WITH_A_DIGIT) ?? []).map((token) =>
    token.replace(/[.:]+$/, ""),
  );
  const isValue = (token: string): boolean =>
    Number.isNaN(Number(token)) ||
    new RegExp(`\\bto ${escapeRegExp(token)}(?=[.,?!]?$| (?:in|and|for|please)\\b)`).test(text);
  const shortest = (token: string): string => token.replace(/^(\d+\.\d)0$/, "$1");
  return {
    quoted: quotedIn(text),
    values: tokens.filter(isValue).map(shortest),
    numbers: tokens.filter((token) => !isValue(token)).map(shortest),
    place: placeIn(text),
    line: Number(/(?:\bline |\.\w+:)(\d+)\b/i.exec(text)?.[1]) || undefined,
    isCompound: /[.;] \S|\b(?:then|also)\b| and (?!`?\S+\.\w)/i.test(text.replace(QUOTED, "")),
    host: /\bto (?!the |my |an? |it\b)(\w+)(?![\w/]|\.\w)/.exec(text)?.[1],
    isForEachPlace: /\b(?:all|every\w*|each|both)\b/i.test(text),
    picksByPlace: /\b(?:first|last|top|bottom|only|everything|all but|except|unused|rewrite)\b/i.test(text),
    isAboutLayout:
      /\b(?:(?:re)?format(?!\.)|indent|spac(?:e|ing)|whitespace|blank line|tabs?\b|separator|wrap|minif|pretty|(?:one|single) line)/i.test(
        text,
      ),
    isAboutComments: /\b(?:comment|doc|note|todo|typo|spell|header|licen[cs]e|copyright)/i.test(text),
    isAboutNames: /\b(?:re)?name\b|\bcall(?:ed| it)\b|typo|spel/i.test(text),
    isAboutSyntax: /\b(?:pars\w+|(?:in)?valid|syntax\w*|comma|json\w*error)\b/i.test(text),
  };
}
