import type { Renaming } from "../slips/requests.js";
import { wholeWord } from "../subject.js";

const CODE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|c|h|cc|cpp|cs|rb|php|swift|lua|sh|bash)$/i;
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/;
const CODE_IN_STRING = /\{[^{}\n]*\}|\$\w+/g;

/** The text with every `from` replaced. In code, a name that is a plain word stays where a message merely uses it. */
export function renamed(path: string, text: string, { from, to, isName }: Renaming): string {
  const word = new RegExp(wholeWord(from), "g");
  const everywhere = (part: string): string => part.replace(word, () => to);
  if (!isName || !CODE_FILE.test(path) || !/^[a-z]+$/.test(from)) return everywhere(text);
  return text.replace(new RegExp(`${STRING.source}|${word.source}`, "g"), (match) =>
    match === from ? to : match.replace(CODE_IN_STRING, everywhere),
  );
}
