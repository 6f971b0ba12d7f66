import type { Dispatch, Layer, Toolbox } from "../core/run.js";

export function redirectInventedPaths(_toolbox: Toolbox): Layer<Dispatch> {
  return (next) => next; // PLACEHOLDER
}
