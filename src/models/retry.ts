import type { Model } from "../core/model.js";

export function withRetry(model: Model): Model {
  return model; // PLACEHOLDER
}
