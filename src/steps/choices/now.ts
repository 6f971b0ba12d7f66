import { conversation } from "../../core/conversation.js";
import type { Log } from "../../core/log.js";
import type { Choices } from "../../core/model.js";
import { requestWork } from "../../core/work.js";
import { canChangeFiles, withinOpenings } from "../../tools/choices.js";
import { NAMED_FILES } from "../grounding.js";
import { evidence } from "../slips/evidence.js";
import { openingsNow, wantsNewFile } from "./openings.js";
import { recent } from "./recent.js";
import type { Situation } from "./situation.js";

const TRIES_BEFORE_AN_ANSWER = 3;

export function choicesNow(log: Log, situation: Situation, isPlanning: boolean): Choices {
  const onlyReads = isPlanning || situation.intent.onlyReads;
  const { repeated, wasRefused } = log.read(recent);
  const openings = openingsNow(log, situation, onlyReads);
  const open = withinOpenings(log.read(conversation).prompt.tools, openings);
  // A check is meant to be run again.
  const tools = open.filter(({ name }) => name !== repeated || openings.toRun);
  const mayChange = !onlyReads && !wasRefused && canChangeFiles(tools);
  const isLed = openings.only !== undefined && !wasRefused;
  const mustCall = isLed || (mayChange && owesChange(log, situation)) || owesTry(log, situation, onlyReads);
  return { tools, mayAnswer: tools.length === 0 || !mustCall };
}

function owesChange(log: Log, situation: Situation): boolean {
  const { intent, subjects } = situation;
  const { didChange, triedToWrite, results } = log.read(evidence);
  const isAsked = triedToWrite || intent.change.isOrdered || (intent.kind === "change" && subjects.length > 0);
  const lacksFile = wantsNewFile(situation) && (isAsked || intent.change.newFile !== undefined);
  return ((isAsked && !didChange) || lacksFile) && results < TRIES_BEFORE_AN_ANSWER;
}

/** Left to itself, it answers from what such a project usually holds. */
function owesTry(log: Log, { intent: { question, namesFile, kind } }: Situation, onlyReads: boolean): boolean {
  if (log.read(evidence).results > 0) return false;
  if (question) return question.isDirect && question.isAboutProject && !log.read(requestWork).notes.has(NAMED_FILES);
  return !onlyReads && namesFile && kind !== "talk";
}
