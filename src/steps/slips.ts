import type { Layer, Step } from "../core/run.js";

export function correctSlips(): Layer<Step> {
  return (next) => next; // PLACEHOLDER
}
