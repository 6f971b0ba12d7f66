import { quoted } from "../core/quoting.js";
import { onlyReads } from "./readers.js";
import { names, type Part } from "./words.js";

const BLOCK_ITEM = String.raw`\$_(?:\.[a-z]\w*)*(?![\w.(\[])|-(?:c?(?:eq|ne|[lg][te]|(?:not)?(?:like|match))|and|or|not)\b|\d+(?:[kmg]b)?\b|'[^'\r\n]*'|"[^"$\x60\r\n]*"`;
const ENDS = String.raw`(?=[ \t\r\n|;,]|&&|$)`;
/** One piece of the plain part of the language. Variables, calls, escapes and redirections to files are not in it. */
const TOKEN = new RegExp(
  String.raw`[ \t]*(?:(?<separator>\|\||&&|[|;]|\r?\n)|(?<ignored>,|2>(?:&1|\$null)${ENDS})|` +
    String.raw`(?:(?<bare>[\p{L}\p{N}_./\\:*?=+~%^-]+)|'(?<single>(?:[^']|'')*)'|"(?<double>[^"$\x60]*)"|` +
    String.raw`(?<block>\{ *(?:(?:${BLOCK_ITEM})(?: +|(?=\})))+\}))${ENDS})`,
  "iuy",
);
const LONGEST_COMMAND = 8000;
const SAME_AS_CD = names("set-location sl chdir");

/** The same programs and arguments as a bash command, which the policy can then judge. Nothing, unless all of it is plain. */
export function asBash(command: string): string | undefined {
  // PowerShell takes typographic quotes for real ones, and reads no further after --%.
  if (command.length > LONGEST_COMMAND || /[‘-„\0]|--%/.test(command)) return undefined;
  const text = command.trim();
  const words: string[] = [];
  let isFirst = true;
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length; ) {
    const { separator, ignored, bare, single, double, block } = TOKEN.exec(text)?.groups ?? {};
    const value = bare ?? single?.replaceAll("''", "'") ?? double ?? block;
    if (separator) words.push(separator.trim() || "\n");
    else if (ignored && !isFirst) continue;
    else if (value === undefined || (isFirst && !bare)) return undefined;
    else if (isFirst && SAME_AS_CD.has(value.toLowerCase())) words.push("cd");
    // In quotes, a name such as `select` is no keyword of bash's.
    else words.push(!isFirst && /^[\w./:+-]+$/.test(value) ? value : quoted(value));
    isFirst = separator !== undefined;
  }
  return words.join(" ");
}

/** With their aliases. No parameter makes these write a file or start a program. */
const READING_CMDLETS =
  names(`get-childitem gci ls dir get-content gc cat type get-location gl pwd get-item gi test-path cd
  select-string sls measure-object measure select-object select sort-object sort where-object where ? group-object group
  get-unique compare-object diff format-table ft format-list fl out-string write-output echo write-host get-command gcm
  get-date get-process gps ps get-filehash convertfrom-json convertto-json start-sleep sleep`);
/** Many other names mean something else than on Linux: `tee` and `expand` write files. */
const PROGRAMS = names("git rg findstr whoami hostname node npm python pip java deno bun");

export function powershellOnlyReads(part: Part): boolean {
  const { program, args, words } = part;
  if (words[0]?.value.toLowerCase() !== program) return false;
  // Given a name in place of a block, it calls that method of each item, such as Delete.
  if (program === "foreach-object" || program === "%") return args.every(({ value }) => /^\{.*\}$/.test(value));
  if (READING_CMDLETS.has(program)) return true;
  // Windows PowerShell hands these on unescaped, so the program would see other arguments.
  return PROGRAMS.has(program) && !args.some(({ value }) => /"|\s.*\\$/.test(value)) && onlyReads(part);
}
