import type { Model } from "../core/model.js";

export type ToolMode = "auto" | "native" | "constrained";

export function withToolMode(model: Model, _mode: ToolMode): Model {
  return model; // PLACEHOLDER
}
