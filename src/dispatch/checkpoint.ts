import type { Dispatch, Layer } from "../core/run.js";
import type { Checkpoints } from "../workspace/checkpoints.js";

/** The user's request that a change belongs to. A sub-agent's changes belong to its outermost ancestor's. */
export interface RequestKey {
  sessionId: string;
  index: number;
  text: string;
}

/** Saves what undo needs, and sets `changed` on the results of commands. */
export function checkpoint(_checkpoints: Checkpoints, _request: () => RequestKey): Layer<Dispatch> {
  return (next) => next; // PLACEHOLDER
}
