import type { Layer, Step } from "../core/run.js";

export function stopStalls(): Layer<Step> {
  return (next) => next; // PLACEHOLDER
}
