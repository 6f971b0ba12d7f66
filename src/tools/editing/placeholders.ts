import { oneLine } from "../../core/text.js";
import { type ByteText, decode, encode } from "./bytes.js";
import { refusal } from "./target.js";

const LONGEST_PLACEHOLDER = 200;
const COMMENT = /^(?:\{?\/\*+|\/\/+|#+|<!--|--|;+|%|\*|"""|[[(<])\s*/;
const ELLIPSIS_AT_AN_END = /^(?:\.{3}|…)|(?:\.{3}|…)[\s*/>)\]}"-]*$/;
const STANDS_FOR_CODE =
  /\b(?:rest of|remaining|existing|unchanged|omitted|as before|as above|the same|same as|(?:other|previous|original|more) (?:code|content|lines|methods|functions|imports|tests|cases|fields))\b/i;
const SAYS_UNCHANGED =
  /^\(?(?:(?:keep |the |all )*(?:rest|remainder|remaining|existing|other|previous|original|everything else)\b.*\b(?:unchanged|same|as before|as is|omitted|here|code|file)|unchanged|(?:same )?as before)\W*$|\bomitted for brevity\b/i;
/** What Cinch and other agents add to the output of a tool. */
const TOOL_REMARK =
  /\[… (?:line cut|more lines: read on with offset=\d+|\d+ characters left out[^\]\n]{0,300})\]\r?$|^<\/(?:system-reminder|environment_details|tool_response)>\s*$(?![\s\S])/m;
const REPLACEMENT_CHARACTER = encode("\ufffd");

/** Refuses text that stands in for content, where `written` is to take the place of `replaced` in `file`. */
export function assertRealContent(written: ByteText, replaced: ByteText, file: ByteText): void {
  const text = decode(written);
  const isNew = (piece: string): boolean => !file.includes(encode(piece.trim()));
  const remark = TOOL_REMARK.exec(text)?.[0];
  if (remark && isNew(remark)) {
    throw refusal(`Not changed: "${oneLine(remark, 80)}" is a tool's remark, not part of the file.`, "Leave it out.");
  }
  if (!replaced) return;
  if (written.includes(REPLACEMENT_CHARACTER) && isNew("\ufffd") && decode(replaced).includes("\ufffd")) {
    const fix = "Edit only the text around those characters.";
    throw refusal("Not changed: the file is not UTF-8, and \ufffd would replace its own characters.", fix);
  }
  const lines = text.split("\n");
  const shrinks = lines.length < replaced.split("\n").length;
  const placeholder = lines.find((line) => isPlaceholder(line.trim(), shrinks) && isNew(line));
  if (placeholder) {
    const fix = "Write the code out in full, or edit only the lines that change.";
    throw refusal(`Not changed: "${placeholder.trim()}" is a placeholder, and real code would be lost.`, fix);
  }
}

function isPlaceholder(line: string, shrinks: boolean): boolean {
  if (line.length > LONGEST_PLACEHOLDER) return false;
  const words = line.replace(COMMENT, "");
  // Spread syntax, as in `...existing` or `[...remaining]`, has no space after its dots.
  if (/^[[(]?\.{3}[\w$]/.test(line)) return false;
  if (words === line && !/^(?:\.{3}|…)/.test(line)) return false;
  const hasEllipsis = ELLIPSIS_AT_AN_END.test(words);
  if (hasEllipsis && STANDS_FOR_CODE.test(words)) return true;
  return shrinks && words !== line && (SAYS_UNCHANGED.test(words) || (hasEllipsis && !/\w/.test(words)));
}
