import type { Dispatch, Layer } from "../core/run.js";

export function truncateOutput(): Layer<Dispatch> {
  return (next) => next; // PLACEHOLDER
}
