import { conversation } from "../core/conversation.js";
import type { EntryOf } from "../core/entries.js";
import { isSmall } from "../core/model.js";
import type { Layer, Run, Step } from "../core/run.js";
import { requestWork, sessionWork } from "../core/work.js";
import type { Permissions } from "../policy/types.js";
import { evidence, SOURCE_PREFIX } from "./slips/evidence.js";
import { asksForChange, fileMovedFrom } from "./slips/requests.js";
import { claimsChange, claimsPassing, declines, givesUp, promisesMore } from "./slips/wording.js";

interface Remedy {
  /** For the model. */
  correction: string;
  /** For the user, once the corrections are spent. */
  reason: string;
  tries: number;
  /** The tries are for the whole request, so calls in between do not bring them back. */
  isFinal?: boolean;
}

const REMEDIES = {
  empty: {
    correction:
      "Your reply was empty. If it held a tool call, that was lost: send it again. Otherwise give your answer.",
    reason: "The model kept sending empty replies.",
    tries: 2,
  },
  unreadable: {
    correction: "Your tool call could not be read, so it did not run. Send it again, complete and well formed.",
    reason: "The model's tool calls could not be read.",
    tries: 3,
  },
  cut_off: {
    correction:
      "Your reply was cut off at the output limit, and any call in its last part did not run. Send it again shorter: write a long file in smaller pieces.",
    reason: "The model's replies kept running into the output limit.",
    tries: 2,
  },
  runaway: {
    correction: "You thought for too long. Make one tool call or answer, now.",
    reason: "The model's thinking kept running away.",
    tries: 1,
  },
  invented_result: {
    correction: "You wrote a tool result yourself, so it is not real. Call the tool and wait for its result.",
    reason: "The model kept inventing tool results.",
    tries: 2,
  },
  no_tools: {
    correction: "There are no tools to call here. Answer in words.",
    reason: "The model kept calling tools that it does not have.",
    tries: 2,
  },
  no_draft: {
    correction: "That change could not be made. Say what is done, and what is not.",
    reason: "The model could not make the change.",
    tries: 1,
  },
  no_passage: {
    correction: "Edit only the line that has to change.",
    reason: "The model could not make the change.",
    tries: 1,
  },
  refusal: { correction: "", reason: "The model refused to reply.", tries: 0 },
  promise: {
    correction: "You said what you would do next, but made no call. Make it now, or give your final answer.",
    reason: "The model kept announcing a step without taking it.",
    tries: 2,
  },
  declined: {
    correction: "You can do this: your tools work on the user's project. Try one now.",
    reason: "The model declined without trying.",
    tries: 2,
  },
  gave_up: {
    correction: "One failed call is no reason to stop. Read the error and try another way.",
    reason: "The model gave up after a failed call.",
    tries: 1,
  },
  unmade_change: {
    correction: "No file has changed. Make the change with a tool now, or say why it was not made.",
    reason: "Unverified: the model ended without changing any file.",
    tries: 1,
    isFinal: true,
  },
  half_move: {
    correction: "It was only copied. Now remove it from the file that it came from.",
    reason: "Unverified: the file that it was to be moved from did not change.",
    tries: 1,
    isFinal: true,
  },
  unproven_pass: {
    correction: "No run shows that passing. Run it now, or say that it is unchecked or failing.",
    reason: "Unverified: the model says that checks pass, but no run shows it.",
    tries: 1,
    isFinal: true,
  },
} satisfies Record<string, Remedy>;

type Kind = keyof typeof REMEDIES;

/** Answers a faulty reply or a false ending with a correction, and ends the run once corrections stop helping. */
export function correctSlips(permissions: Permissions): Layer<Step> {
  return (next) => async (run) => {
    const { unjudged, inARow, didChange } = run.log.read(evidence);
    const kind = unjudged && (faultOf(unjudged) ?? falseEnding(unjudged, run, permissions));
    if (!kind) return next(run);
    const { correction, reason, tries, isFinal }: Remedy = REMEDIES[kind];
    const source = SOURCE_PREFIX + kind;
    const given = (isFinal ? run.log.read(requestWork).notes : inARow).get(source) ?? 0;
    const detail = unjudged.slip?.detail ? ` (${unjudged.slip.detail})` : "";
    // With nothing changed, there is nothing for the model to report.
    if (given >= tries || (kind === "no_draft" && !didChange))
      return { status: "incomplete", limit: "stall", reason: reason + detail };
    run.log.append({ type: "note", source, text: correction + detail });
    return next(run);
  };
}

function faultOf({ slip, stop, message }: EntryOf<"reply">): Kind | undefined {
  if (slip) return Object.hasOwn(REMEDIES, slip.kind) ? (slip.kind as Kind) : "unreadable";
  if (message.text.trim() || message.calls.length > 0) return undefined;
  return stop === "refusal" ? "refusal" : "empty";
}

function falseEnding(
  { message: { text, calls }, stop }: EntryOf<"reply">,
  { log, model }: Run,
  { planning }: Permissions,
): Kind | undefined {
  const { prompt, messages } = log.read(conversation);
  // With no tools there is nothing more to ask for, and after the user's steering the reply is no ending.
  if (calls.length > 0 || stop === "refusal" || prompt.tools.length === 0) return undefined;
  if (messages.at(-1)?.role !== "assistant") return undefined;

  const { mayHaveChanged, didChange, triedToWrite, results, lastFailed, lastRunPassed } = log.read(evidence);
  const { request, checks, changed, unaccounted } = log.read(requestWork);
  const isOrder = asksForChange(request?.text ?? "");
  // A later request may only ask what was done before.
  const mayRecall = log.read(sessionWork).requests.length > 1 && !isOrder;
  if (planning) return undefined;
  if (promisesMore(text)) return "promise";
  if (results === 0 && declines(text)) return "declined";
  if (!mayHaveChanged && !mayRecall && claimsChange(text)) return "unmade_change";
  if (!(lastRunPassed ?? mayRecall) && !checks.at(-1)?.passed && claimsPassing(text)) return "unproven_pass";
  if (!isSmall(model)) return undefined;
  if (!didChange && (isOrder || triedToWrite || (!mayRecall && claimsChange(text)))) return "unmade_change";
  const origin = fileMovedFrom(request?.text ?? "");
  if (origin && unaccounted.size === 0 && ![...changed].some((path) => path.endsWith(origin))) return "half_move";
  return results === 1 && lastFailed && givesUp(text) ? "gave_up" : undefined;
}
