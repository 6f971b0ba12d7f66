import type { ByteText } from "./bytes.js";
import { looseMatches } from "./loose.js";

const LINE_NUMBER = /^ {0,8}(\d{1,9})(?:(?::| ?\|) ?|\t|\xe2\x86\x92)/;

/** Both sides of an edit without the numbers that a read puts before each line, if that is what they are. */
export function withoutLineNumbers(
  text: ByteText,
  old: ByteText,
  wanted: ByteText,
): { old: ByteText; wanted: ByteText } | undefined {
  const lines = old.split("\n");
  if (!lines.every((line) => !line || LINE_NUMBER.test(line))) return undefined;
  const bare = lines.map((line) => line.replace(LINE_NUMBER, "")).join("\n");
  const [match] = looseMatches(text, bare.replace(/^[ \t]+/, ""));
  // Where the file has a number of its own in that place, it is a key or a time, and the model means another line.
  const left = match && text.slice(text.lastIndexOf("\n", match.start) + 1, match.start);
  if (!/[^ \t\r\n]/.test(bare) || (left && /^[ \t]*\d+[ \t:|]+$/.test(left))) return undefined;

  const first = Number(LINE_NUMBER.exec(lines.find(Boolean) ?? "")?.[1]);
  const written = wanted.split("\n");
  const stripped = written.map((line, index) => {
    const number = Number(LINE_NUMBER.exec(line)?.[1]);
    const isNear = number >= first && number <= first + lines.length + written.length;
    return isNear || line.startsWith(`${index + 1}:`) ? line.replace(LINE_NUMBER, "") : line;
  });
  return { old: bare, wanted: stripped.join("\n") };
}
