import { wholeWord } from "../../core/text.js";
import { PLAIN_WORD, type Renaming } from "../intent/renaming.js";
import { isCode } from "./syntax.js";

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/;
const NO_PROPERTY = "(?<!(?<!self|this)\\b\\.)";
const CODE_IN_STRING = /\{[^{}\n]*\}|\$\w+/g;

/** A name that is a plain word means something else in a document or in data. */
export function reaches({ from, isName }: Renaming, path: string): boolean {
  return !isName || !PLAIN_WORD.test(from) || isCode(path);
}

/** The text with every `from` replaced. In code, a name that is a plain word stays where a message merely uses it. */
export function renamed(path: string, text: string, { from, to, isName, isVariable }: Renaming): string {
  const word = new RegExp((isVariable && PLAIN_WORD.test(from) ? NO_PROPERTY : "") + wholeWord(from), "g");
  const everywhere = (part: string): string => part.replace(word, () => to);
  if (!isName || !isCode(path) || !PLAIN_WORD.test(from)) return everywhere(text);
  return text.replace(new RegExp(`${STRING.source}|${word.source}`, "g"), (match) =>
    match === from ? to : match.replace(CODE_IN_STRING, everywhere),
  );
}
