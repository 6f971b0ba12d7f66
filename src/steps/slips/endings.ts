import { conversation } from "../../core/conversation.js";
import type { EntryOf } from "../../core/entries.js";
import type { Log } from "../../core/log.js";
import { isSmall } from "../../core/model.js";
import type { Run } from "../../core/run.js";
import { requestWork, sessionWork } from "../../core/work.js";
import { NAMED_FILES } from "../grounding.js";
import { type Intent, intentOf } from "../intent/intent.js";
import { evidence } from "./evidence.js";
import type { Kind } from "./remedies.js";
import { claimsChange, claimsPassing, declines, givesUp, promisesMore } from "./wording.js";

const intentIn = (log: Log): Intent => intentOf(log.read(requestWork).request?.text ?? "");

/** A later request may only ask what was done before. */
function mayRecall(log: Log): boolean {
  return log.read(sessionWork).requests.length > 1 && !intentIn(log).change.isOrdered;
}

/** What is wrong with an answer, going by the work that came before it. */
export function falseEnding(
  { message: { text, calls }, stop }: EntryOf<"reply">,
  { log, model }: Run,
): Kind | undefined {
  const { prompt, messages } = log.read(conversation);
  // With no tools there is nothing more to ask for, and after the user's steering the reply is no ending.
  if (calls.length > 0 || stop === "refusal" || prompt.tools.length === 0) return undefined;
  if (messages.at(-1)?.role !== "assistant") return undefined;

  const { mayHaveChanged, didChange, results, lastFailed } = log.read(evidence);
  if (promisesMore(text)) return "promise";
  if (results === 0 && declines(text)) return "declined";
  const isUnchanged = isSmall(model) ? !didChange : !mayHaveChanged;
  if (isUnchanged && claimsChange(text) && !mayRecall(log)) return "unmade_change";
  if (!isSmall(model)) return undefined;
  return workLeftUndone(log) ?? (results === 1 && lastFailed && givesUp(text) ? "gave_up" : undefined);
}

/** A small model's word is not taken for it, whatever that word is. */
function workLeftUndone(log: Log): Kind | undefined {
  const { kind, change, namesFile } = intentIn(log);
  const { didChange, triedToWrite } = log.read(evidence);
  const { changed, unaccounted, notes } = log.read(requestWork);
  const wantsChange =
    (change.isOrdered && kind !== "talk") ||
    triedToWrite ||
    (kind === "change" && (change.edits || namesFile) && notes.has(NAMED_FILES));
  if (!didChange) return wantsChange ? "unmade_change" : undefined;
  const isUntouched = (file: string): boolean => ![...changed].some((path) => path.endsWith(file));
  if (unaccounted.size > 0) return undefined;
  if (change.origin && isUntouched(change.origin)) return "half_move";
  return change.targets.some(isUntouched) ? "half_done" : undefined;
}

/** What is wrong with calling the work a success, when no check has passed. */
export function falseSuccess(text: string, { log, model }: Run): Kind | undefined {
  const { lastRunPassed, lastFailed } = log.read(evidence);
  if (log.read(conversation).prompt.tools.length === 0 || log.read(requestWork).checks.at(-1)?.passed) return undefined;
  if (isSmall(model) && lastFailed && lastRunPassed === false) {
    const { change, command, blamesCode } = intentIn(log);
    if (blamesCode || (change.isComplaint && command.line && !command.runs)) return "still_failing";
  }
  return claimsPassing(text) && !(lastRunPassed ?? mayRecall(log)) ? "unproven_pass" : undefined;
}
