import type { Dispatch, Layer } from "../core/run.js";
import type { Permissions } from "../policy/types.js";

export function escalateWhenBlocked(_permissions: Permissions): Layer<Dispatch> {
  return (next) => next; // PLACEHOLDER
}
