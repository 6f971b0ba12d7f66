import { quoted, quotedForPowerShell } from "../../core/quoting.js";

const PLACEHOLDER = /(\\?)\$(ARGUMENTS\b|[1-9](?!\d|[.,]\d))/g;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;
const INLINE_COMMAND = /(?<=^|[\s(:"])!`([^`\n]+)`/;
const CLOSED_QUOTES = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"]).*/g;
/** There a backslash escapes nothing. */
const CLOSED_IN_POWERSHELL = /'[^']*'|"[^"]*"|(['"]).*/g;

export interface Filling {
  /** What an inline command prints. */
  run(command: string): Promise<string>;
  /** The name of the shell that runs it. */
  shell?: string;
  /** Leaves `$1` to `$9` as they are. */
  keepsNumbers?: boolean;
}

/** The words that were typed, where quotes keep words together. `rest` is all from that word on, as it was typed. */
export function typedWords(typed: string): { word: string; rest(): string }[] {
  return [...typed.matchAll(WORD)].map(({ 0: bare, 1: double, 2: single, index }) => ({
    word: double ?? single ?? bare,
    rest: () => typed.slice(index).trimEnd(),
  }));
}

/**
 * `$ARGUMENTS` is all that was typed, and `$1` to `$9` are its words. A number counts only if those below it are used
 * too, so "$5 a month" is an amount; `\$1` is one as well. What no placeholder takes follows the text.
 * The inline commands are found first, so that neither what was typed nor what one prints can add another.
 */
export async function fillTemplate(
  template: string,
  typed: string,
  { run, shell, keepsNumbers }: Filling,
): Promise<string> {
  const used = new Set([...template.matchAll(PLACEHOLDER)].flatMap(([, slash, key]) => (slash ? [] : key)));
  let numbered = 0;
  while (!keepsNumbers && used.has(String(numbered + 1))) numbered++;
  const typedAs = typedWords(typed);
  const words = typedAs.map(({ word }) => word);
  const fill = (part: string, isCommand: boolean): string =>
    part.replace(PLACEHOLDER, (match, slash: string, key: string, at: number) => {
      const isAll = key === "ARGUMENTS";
      if (slash && (isAll || !keepsNumbers)) return match.slice(1);
      if (Number(key) > numbered) return match;
      const meant = isAll ? words : words.slice(Number(key) - 1, Number(key));
      return isCommand ? quotedAfter(part.slice(0, at), meant, shell) : isAll ? typed.trim() : meant.join();
    });
  let filled = "";
  for (const [index, part] of template.split(INLINE_COMMAND).entries())
    filled += index % 2 ? await run(fill(part, true)) : fill(part, false);
  const rest = used.has("ARGUMENTS") ? undefined : typedAs[numbered]?.rest();
  return rest ? `${filled}\n\n${rest}` : filled;
}

/** The words as the shell takes them for text, in whichever quotes the command has left open. */
function quotedAfter(command: string, words: string[], shell?: string): string {
  const isPowerShell = shell === "powershell";
  const open = [...command.matchAll(isPowerShell ? CLOSED_IN_POWERSHELL : CLOSED_QUOTES)].at(-1)?.[1] ?? "";
  const quote = (text: string): string => (isPowerShell ? quotedForPowerShell(text, open) : open + quoted(text) + open);
  return words.map((word) => (/^(?!@)[\w./:=@+-]+$/.test(word) ? word : quote(word))).join(" ");
}
