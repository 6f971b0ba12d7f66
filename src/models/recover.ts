import type { Model, ToolSchema } from "../core/model.js";

/** `accepted` holds every tool that can run, those not described to the model too. */
export function withRecovery(model: Model, _accepted: readonly ToolSchema[]): Model {
  return model; // PLACEHOLDER
}
