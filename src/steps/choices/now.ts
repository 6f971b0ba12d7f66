import { basename, dirname } from "node:path";
import { conversation } from "../../core/conversation.js";
import type { Log } from "../../core/log.js";
import type { Choices } from "../../core/model.js";
import { requestWork } from "../../core/work.js";
import { canChangeFiles, type Openings, withinOpenings } from "../../tools/choices.js";
import { NAMED_FILES } from "../grounding.js";
import { keywordsOf, stemsOf } from "../keywords.js";
import { evidence } from "../slips/evidence.js";
import {
  asksAboutProject,
  asksForChange,
  asksForCommand,
  asksForNewFile,
  asksForWork,
  asksToBeTold,
  asksToRun,
  asksWhere,
  forbidsChange,
  impliesChange,
  isQuestion,
  operandOf,
} from "../slips/requests.js";
import { recent } from "./recent.js";
import type { Situation } from "./situation.js";

const TRIES_BEFORE_AN_ANSWER = 3;
const NEEDS_A_COMMAND =
  /\b(?:how many (?:lines|words|characters|bytes|rows|files|times)|how (?:big|large)|count|sum|run (?:it|them)|does \S+ (?:print|output)|pass(?:es)?|git)\b/i;

export function choicesNow(log: Log, situation: Situation, isPlanning: boolean): Choices {
  const { request, target, shown, renaming } = situation;
  const { didChange, triedToWrite, results } = log.read(evidence);
  const onlyReads = isPlanning || isQuestion(request) || (forbidsChange(request) && !asksForChange(request));
  const isShown = log.read(requestWork).notes.has(NAMED_FILES);
  const unread = results === 0 ? situation.all?.filter((path) => !shown.includes(path)) : situation.all;
  const openings: Openings = {
    // Asked where something is, it would open one file at random and name that.
    toRead: results === 0 && asksWhere(request) ? [] : unread && [...new Set([...unread, ...unread.map(dirname), "."])],
    ...(onlyReads ? { toEdit: [], toWrite: [] } : openingsToChange(log, situation)),
  };
  const { repeated, isAllShown, wasRefused, draftFailed, failure } = log.read(recent);
  // With the answer before its eyes it would search for it, miss, and say that there is none.
  if (results === 0 && isShown && isAllShown && isLookUp(situation)) return { tools: [], mayAnswer: true };
  // Anything more would undo a finished renaming, or be a wilder try than the drafts that failed.
  if ((situation.isRenamed && !failure) || draftFailed) return { tools: [], mayAnswer: true };
  const tools = withinOpenings(log.read(conversation).prompt.tools, openings).filter(({ name }) => name !== repeated);

  const wantsChange = triedToWrite || asksForChange(request) || (shown.length > 0 && impliesChange(request));
  const lacksFile = target !== undefined && asksForNewFile(request) && !addsTo(request, shown);
  const lacksChange = (wantsChange && !didChange) || (lacksFile && (wantsChange || /^create\b/i.test(request)));
  const mayChange = !onlyReads && !wasRefused && canChangeFiles(tools);
  const owesChange = mayChange && ((lacksChange && results < TRIES_BEFORE_AN_ANSWER) || renaming !== undefined);
  const owesTry = results === 0 && (onlyReads ? !isShown && asksAboutProject(request) : asksForWork(request));
  const mustCall = owesChange || owesTry || openings.only === "commands";
  return { tools, mayAnswer: tools.length === 0 || !mustCall };
}

function openingsToChange(log: Log, situation: Situation): Openings {
  const { request, known, shown, run, texts, absent, target, renaming } = situation;
  const { results, didChange } = log.read(evidence);
  const { changed, lacksPassage } = log.read(recent);
  // In "remove console.log", what looks like a file is not one.
  const isCommand = asksForCommand(request) && !absent.includes(operandOf(request) ?? "");
  // After a failed move it would type out a copy of the file, and call that done.
  if (isCommand && (results === 0 || (!didChange && !asksToRun(request)))) return { only: "commands" };
  if (renaming) return { toDraft: renaming.paths, toEdit: [], toWrite: [], only: "changes" };
  // Otherwise it writes over the file that it was shown, in place of the one that it was asked for.
  if (results === 0 && target && asksForNewFile(request) && !addsTo(request, shown)) {
    return { toEdit: [], toWrite: absent, writesJson: absent.every((path) => path.endsWith(".json")) };
  }
  const subjects = shown.filter((path) => !run.includes(path));
  const isFirstChange = results === 0 && subjects.length > 0 && impliesChange(request);
  // Told that a test fails, it would change the test.
  const spared = run.filter((path) => /test|spec/i.test(path) && !/\b(?:fix|update|correct) the test\b/i.test(request));
  // Straight after changing a file, a small model tends to change it again, and for the worse.
  const open = (isFirstChange ? subjects : known).filter((path) => !changed.includes(path) && !spared.includes(path));
  const toDraft = lacksPassage ? [] : open.filter((path) => texts.get(path)?.trim());
  const namesNoFile = absent.length === 0 && (known.length === 0 || (asksForNewFile(request) && !isFirstChange));
  const createsNone = addsTo(request, shown) || (isFirstChange && !asksForNewFile(request));
  const empty = open.filter((path) => texts.get(path)?.trim() === "");
  return {
    toDraft,
    toEdit: open.filter((path) => !toDraft.includes(path)),
    toWrite: namesNoFile ? undefined : [...(createsNone ? [] : absent), ...empty],
    only: (isFirstChange && !/\b(?:move|copy|run)\b/i.test(request)) || lacksPassage ? "changes" : undefined,
  };
}

/** What came with the request is likely to hold its answer, with nothing to run or count. */
function isLookUp({ request, shown, texts }: Situation): boolean {
  if (!asksToBeTold(request) || asksToRun(request) || impliesChange(request) || NEEDS_A_COMMAND.test(request))
    return false;
  if (shown.length === 0) return asksWhere(request);
  const stems = stemsOf(shown.map((path) => `${path} ${texts.get(path)}`).join(" "));
  const keywords = keywordsOf(request);
  const isNamed = shown.some((path) => request.includes(basename(path)));
  return isNamed || keywords.filter((word) => stems.has(word)).length * 2 >= keywords.length;
}

/** In "add notes.txt to .gitignore", the path that does not exist is only text. */
function addsTo(request: string, shown: string[]): boolean {
  return (
    !/\b(?:create|save|move|new (?:file|module))\b/i.test(request) &&
    shown.some((path) => request.includes(` to ${path}`))
  );
}
