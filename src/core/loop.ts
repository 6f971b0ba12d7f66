import { openAsks, openCalls } from "./calls.js";
import { toCinchError } from "./errors.js";
import { type Ending, LimitReached } from "./outcome.js";
import type { Run, Step } from "./run.js";
import { settle } from "./settle.js";

/** Keeps no state: each pass reads what is owed from the log, so starting, resuming and recovering are one path. */
export async function loop(run: Run, step: Step): Promise<Ending> {
  for (;;) {
    await settle(run);
    // Cancellation is tested last, or a call that raced it with a question would be left open.
    const asks = openAsks(run.log);
    if (asks.length > 0 && !run.signal.aborted) return { status: "suspended", asks };
    if (openCalls(run.log).length > 0) continue;
    if (run.signal.aborted) return stopped(run.signal.reason);
    const ending = await step(run).catch((error: unknown) => (run.signal.aborted ? undefined : failed(error)));
    if (ending) return ending;
  }
}

export function stopped(reason: unknown): Ending {
  if (!(reason instanceof LimitReached)) return { status: "cancelled" };
  return { status: "incomplete", limit: reason.limit, reason: reason.message };
}

export function failed(error: unknown): Ending {
  return { status: "failed", error: toCinchError(error) };
}
