import { basename, dirname } from "node:path";
import type { Log } from "../../core/log.js";
import type { Openings } from "../../tools/choices.js";
import { stemsOf } from "../intent/keywords.js";
import { evidence } from "../slips/evidence.js";
import { recent } from "./recent.js";
import type { Situation } from "./situation.js";

const MOST_TRIES_AT_A_FIX = 3;
const ONLY_THE_ANSWER: Openings = { only: [] };

/** The calls that make sense now. Of the rules that narrow them, the first that applies decides. */
export function openingsNow(log: Log, situation: Situation, onlyReads: boolean): Openings {
  const rules = onlyReads ? [atTheEnd, onCommand, onlyReading] : [atTheEnd, onCommand, onCheck, onOwedFiles, onNewFile];
  const narrowed = rules.reduce<Openings | undefined>((found, rule) => found ?? rule(log, situation), undefined);
  return { toRead: toRead(log, situation), ...(narrowed ?? onChange(log, situation)) };
}

function toRead(log: Log, { intent, all, shown }: Situation): string[] | undefined {
  const isFirst = log.read(evidence).results === 0;
  // Asked where something is, it would open one file at random and name that.
  if (isFirst && intent.question?.asksWhere) return [];
  const unread = isFirst ? all?.filter((path) => !shown.includes(path)) : all;
  return unread && [...new Set([...unread, ...unread.map(dirname), "."])];
}

function atTheEnd(log: Log, situation: Situation): Openings | undefined {
  const { results, didChange } = log.read(evidence);
  const { isAllShown, draftFailed, failure, edits } = log.read(recent);
  const { intent, renaming, owed } = situation;
  const isListDone =
    (renaming || (intent.change.targets.length > 1 && !intent.details.isCompound)) &&
    edits > 0 &&
    owed.length === 0 &&
    !failure;
  const isHandled =
    intent.command.handlesFile && didChange && !intent.details.isCompound && !intent.command.isForSeveral;
  // With the answer before its eyes it would search for it, miss, and say that there is none.
  const isAnswered = results === 0 && isAllShown && isLookUp(situation);
  // Anything more would undo finished work, or be a wilder try than the drafts that failed.
  return isAnswered || isHandled || isListDone || draftFailed ? ONLY_THE_ANSWER : undefined;
}

/** What came with the request is likely to hold its answer, with nothing to run or count. */
function isLookUp({ intent: { kind, question, text, keywords }, shown, texts }: Situation): boolean {
  if (kind !== "question" || question?.needsCommand) return false;
  if (shown.length === 0) return question?.asksWhere === true;
  const stems = stemsOf(shown.map((path) => `${path} ${texts.get(path)}`).join(" "));
  const isNamed = shown.some((path) => text.includes(basename(path)));
  return isNamed || keywords.filter((word) => stems.has(word)).length * 2 >= keywords.length;
}

function onlyReading(): Openings {
  return { toEdit: [], toWrite: [] };
}

function onCommand(log: Log, { intent: { command }, absent, known, check }: Situation): Openings | undefined {
  const { results, didChange } = log.read(evidence);
  const { operand = "", newName = "" } = command;
  // In "remove console.log", what looks like a file is not one.
  const handlesFile = command.handlesFile && !absent.includes(operand);
  // After a failed move it would type out a copy of the file, and call that done.
  const isOwed = command.runs ? results === 0 : handlesFile && !didChange;
  if (!isOwed) return undefined;
  const running: Openings = { toEdit: [], toWrite: [], only: ["commands"] };
  // Told to update the imports too, it would do only that.
  const isPlain = results === 0 && known.includes(operand) && absent.includes(newName) && /^\w[\w.-]*$/.test(operand);
  if (isPlain) return { ...running, toRun: [`mv ${operand} ${newName}`] };
  return check && absent.length === 0 ? { ...running, toRun: [check] } : running;
}

/** A failing test is run, to have its words, and again after each change, to see whether that was the fix. */
function onCheck(log: Log, situation: Situation): Openings | undefined {
  const { check, intent, subjects } = situation;
  const { runs, edits, failure, wasRefused, cannotRun } = log.read(recent);
  if (!check || intent.kind !== "change" || wasRefused || cannotRun) return undefined;
  const running: Openings = { toRun: [check], only: ["commands"] };
  const changing: Openings | undefined =
    subjects.length > 0 ? { ...changesTo(subjects, log, situation), toWrite: [], only: ["changes"] } : undefined;
  const editsAtLastRun = runs.get(check);
  if (editsAtLastRun === undefined) {
    if (intent.blamesCode) return running;
    // A script that is no test may do anything, so it is run only if the model chooses to.
    return edits === 0 ? changing && { ...changing, toRun: [check], only: ["changes", "commands"] } : undefined;
  }
  if (editsAtLastRun < edits) return running;
  if (failure) return edits < MOST_TRIES_AT_A_FIX ? changing : ONLY_THE_ANSWER;
  // A script can exit with 0 and still print the wrong thing.
  return edits === 0 && !intent.blamesCode ? changing : ONLY_THE_ANSWER;
}

function onOwedFiles(log: Log, situation: Situation): Openings | undefined {
  const { owed } = situation;
  if (owed.length === 0 || log.read(recent).wasRefused) return undefined;
  return { ...changesTo(owed, log, situation), toWrite: [], only: ["changes"] };
}

/** Otherwise it writes over the file that it was shown, in place of the one that it was asked for. */
function onNewFile(log: Log, situation: Situation): Openings | undefined {
  const { intent, absent, shown } = situation;
  if (log.read(evidence).results > 0 || !wantsNewFile(situation)) return undefined;
  // It would run the script that it was asked to write. A file that is made from others may take a command.
  const only: Openings["only"] =
    intent.change.newFile && shown.length === 0 && !intent.change.isDerived ? ["changes"] : undefined;
  return { toEdit: [], toWrite: absent, writesJson: absent.every((path) => path.endsWith(".json")), only };
}

export function wantsNewFile(situation: Situation): boolean {
  const { target, intent, shown } = situation;
  const { mayCreate, newFile } = intent.change;
  if (!target || intent.question || intent.command.handlesFile) return false;
  return (
    (newFile !== undefined && target.endsWith(newFile)) ||
    (mayCreate && !addsTo(situation)) ||
    (shown.length === 0 && intent.kind !== "talk")
  );
}

function onChange(log: Log, situation: Situation): Openings {
  const { intent, known, subjects, texts, absent } = situation;
  const { changed, lacksPassage } = log.read(recent);
  const isFirstChange = log.read(evidence).results === 0 && subjects.length > 0 && intent.kind === "change";
  // Straight after changing a file, a small model tends to change it again, and for the worse.
  const open = (isFirstChange ? subjects : known).filter((path) => !changed.includes(path));
  const { mayCreate } = intent.change;
  const namesNoFile = absent.length === 0 && (known.length === 0 || (mayCreate && !isFirstChange));
  const createsNone = addsTo(situation) || (isFirstChange && !mayCreate);
  const empty = open.filter((path) => texts.get(path)?.trim() === "");
  const mayNeedCommand = intent.command.isMentioned && !intent.change.isComplaint;
  return {
    ...changesTo(open, log, situation),
    toWrite: namesNoFile ? undefined : [...(createsNone ? [] : absent), ...empty],
    only: (isFirstChange && !mayNeedCommand) || lacksPassage ? ["changes"] : undefined,
  };
}

function changesTo(paths: string[], log: Log, { texts }: Situation): Openings {
  const toDraft = log.read(recent).lacksPassage ? [] : paths.filter((path) => texts.get(path)?.trim());
  return { toDraft, toEdit: paths.filter((path) => !toDraft.includes(path)) };
}

/** In "add notes.txt to .gitignore", the path that does not exist is only text. */
function addsTo({ intent: { text }, shown }: Situation): boolean {
  return (
    !/\b(?:create|save|move|new (?:file|module))\b/i.test(text) && shown.some((path) => text.includes(` to ${path}`))
  );
}
