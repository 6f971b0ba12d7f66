import type { EntryOf } from "../core/entries.js";
import type { Log } from "../core/log.js";
import type { Layer, Step } from "../core/run.js";
import { requestWork } from "../core/work.js";
import type { Permissions } from "../policy/types.js";
import { falseEnding, falseSuccess } from "./slips/endings.js";
import { evidence, SOURCE_PREFIX } from "./slips/evidence.js";
import { type Kind, REMEDIES, type Remedy } from "./slips/remedies.js";

/** Answers a faulty reply or a false ending with a correction, and ends the run once corrections stop helping. */
export function correctSlips(permissions: Permissions): Layer<Step> {
  return (next) => async (run) => {
    const { unjudged } = run.log.read(evidence);
    const kind = unjudged && (faultOf(unjudged) ?? (permissions.planning ? undefined : falseEnding(unjudged, run)));
    return (kind && correct(run.log, kind, unjudged.slip?.detail)) || next(run);
  };
}

/** Sits outside the gate, since a check that passes there is the proof. */
export function doubtSuccess(permissions: Permissions): Layer<Step> {
  return (next) => async (run) => {
    const ending = await next(run);
    const kind = ending?.status === "done" && !permissions.planning && falseSuccess(ending.text, run);
    return kind ? correct(run.log, kind) : ending;
  };
}

function faultOf({ slip, stop, message }: EntryOf<"reply">): Kind | undefined {
  if (slip) return Object.hasOwn(REMEDIES, slip.kind) ? (slip.kind as Kind) : "unreadable";
  if (message.text.trim() || message.calls.length > 0) return undefined;
  return stop === "refusal" ? "refusal" : "empty";
}

/** Adds the correction, or gives the ending if it has been given often enough. */
function correct(log: Log, kind: Kind, about?: string): Awaited<ReturnType<Step>> {
  const { inARow, didChange } = log.read(evidence);
  const { correction, reason, tries, isFinal }: Remedy = REMEDIES[kind];
  const source = SOURCE_PREFIX + kind;
  const given = (isFinal ? log.read(requestWork).notes : inARow).get(source) ?? 0;
  const detail = about ? ` (${about})` : "";
  // With nothing changed, there is nothing for the model to report.
  if (given >= tries || (kind === "no_draft" && !didChange))
    return { status: "incomplete", limit: "stall", reason: reason + detail };
  log.append({ type: "note", source, text: correction + detail });
  return undefined;
}
