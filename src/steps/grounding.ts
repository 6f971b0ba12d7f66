import type { Layer, Step } from "../core/run.js";
import type { Workspace } from "../core/workspace.js";

export function ground(_workspace: Workspace): Layer<Step> {
  return (next) => next; // PLACEHOLDER
}
