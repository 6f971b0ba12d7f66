import { EXAMPLE_NAME } from "../../prompt/example.js";
import type { Intent } from "../intent/intent.js";
import { filesIn } from "../intent/sentences.js";
import { isInOrder, squeezed, wordsOf } from "./likeness.js";
import { BEFORE_PARAGRAPH } from "./mend.js";
import { breaksSyntax, isCode, isMalformedData } from "./syntax.js";

export interface Rewrite {
  path: string;
  before: string;
  after: string;
  intent: Intent;
  /** What a failed check printed. It will be run again on this change. */
  failure?: string | undefined;
}

const COMMENT = /(?:^|\s)(?:#|\/\/) .*/gm;
/** Spellings that a small model swaps for one another when it sees nothing to change. */
const NEEDLESS = /(?<=\breturn\b.*\n\s*)(?:el(?=if )|else:)|\((?=\w+\) =>)|(?<=\(\w+)\)(?= =>)/g;
const DEFINED_NAME = /(?<=\b(?:def|function|func|fn|class) )\w+(?= ?[(:{])/g;
const IMPORT_LINE = /^(?:import |from \S+ import |use |\t"[\w/.]+"$|.*\brequire\().*/gm;
const HAS_NO_COMMENTS = /\.(?:md|markdown|txt|csv)$/i;
/** A change that was not asked to remove anything may replace this many lines outright, or else lose a few words. */
const MOST_LINES_REPLACED = 2;
const MOST_WORDS_LOST = 6;

/** Why a change cannot be the one that was asked for, if it cannot. One that passes may still be wrong. */
export async function doubtAbout(rewrite: Rewrite): Promise<string | undefined> {
  const { path, before, after, intent } = rewrite;
  if (after === before) return "it changed nothing";
  if (await breaksSyntax(path, before, after)) return "it broke the file's syntax";
  if (intent.details.isAboutSyntax && (await isMalformedData(path, after))) return "it still did not parse";
  if (after.includes(EXAMPLE_NAME) && !`${before} ${intent.text}`.toLowerCase().includes(EXAMPLE_NAME))
    return "it copied from the example";
  if (onlyComments(rewrite)) return "it changed only comments";
  if (onlyStyle(rewrite)) return "it changed only the style";
  if (losesText(rewrite)) return "it lost some of the file";
  if (dropsUsedImport(rewrite)) return "it dropped an import that is in use";
  const missing = missingText(rewrite);
  return missing && `it lacked "${missing}"`;
}

function onlyComments({ path, before, after, intent }: Rewrite): boolean {
  const code = (text: string): string => squeezed(text.replace(COMMENT, ""));
  const hasNew = (after.match(COMMENT)?.length ?? 0) > (before.match(COMMENT)?.length ?? 0);
  return !HAS_NO_COMMENTS.test(path) && !intent.details.isAboutComments && hasNew && code(before) === code(after);
}

function onlyStyle({ path, before, after, intent: { change, details } }: Rewrite): boolean {
  if (details.isAboutLayout || change.mayCut) return false;
  if (squeezed(before) === squeezed(after)) {
    const [old, fresh] = [before, after].map((text) => text.replace(/^\s+/gm, "")) as [string, string];
    // A space can be the fault, as in a shell's `NAME = 1`. More of them inside a line are the model's habit.
    return change.isComplaint ? fresh.length > old.length : old === fresh;
  }
  return isCode(path) && squeezed(before.replace(NEEDLESS, "")) === squeezed(after.replace(NEEDLESS, ""));
}

export function losesText({ path, before, after, failure, intent: { change, details } }: Rewrite): boolean {
  if (change.mayCut) return false;
  const [old, fresh] = [wordsOf(before), wordsOf(after)];
  if (change.onlyAdds) return !isInOrder(old, fresh);
  const present = new Set(fresh);
  if (!details.isAboutNames && before.match(DEFINED_NAME)?.some((name) => !present.has(name))) return true;
  if (failure && isCode(path) && before.split(BEFORE_PARAGRAPH).length === after.split(BEFORE_PARAGRAPH).length)
    return false;
  const gone = before.split("\n").flatMap((line) => wordsOf(line).filter((word) => !present.has(word)).length || []);
  const replaced = gone.length > MOST_LINES_REPLACED ? gone.reduce((sum, words) => sum + words) : 0;
  const isHalved = gone.length > 1 && fresh.length * 2 < old.length;
  return isHalved || Math.max(replaced, old.length - fresh.length) > MOST_WORDS_LOST;
}

function dropsUsedImport({ path, before, after }: Rewrite): boolean {
  const importsOf = (text: string): string[] => (text.match(IMPORT_LINE) ?? []).flatMap(wordsOf);
  const [kept, body] = [new Set(importsOf(after)), after.replace(IMPORT_LINE, "")];
  return (
    isCode(path) &&
    importsOf(before).some((name) => !kept.has(name) && new RegExp(`(?<![\\w.])${name}\\.\\w`).test(body))
  );
}

/** What the request spells out and the file lacks. In a complaint, that is more often an error message or a result. */
function missingText({ path, before, after, intent: { text, change, details, command } }: Rewrite): string | undefined {
  if (change.isComplaint || change.mayCut || command.handlesFile) return undefined;
  const lacks = (file: string, part: string): boolean =>
    !squeezed(file).toLowerCase().includes(squeezed(part).toLowerCase());
  const isForSeveral = change.isForEachFile || filesIn(text).length > 1;
  // A quoted command or file says how the change will be used, and need not be in it.
  const quoted = details.quoted.filter((part) => lacks(before, part) && !/^(?:npm|make) |^[\w./-]+\.\w+$/.test(part));
  const values = [...details.values, ...(isCode(path) ? [] : details.numbers)].filter((value) => lacks(before, value));
  const isEachMissing = (parts: string[]): boolean => parts.every((part) => lacks(after, part));
  const quotation = !isForSeveral || isEachMissing(quoted) ? quoted.find((part) => lacks(after, part)) : undefined;
  return quotation ?? (isEachMissing(values) ? values[0] : undefined);
}
