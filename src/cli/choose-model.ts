import type { Settings } from "../config/settings.js";
import type { Model } from "../core/model.js";
import type { Host } from "./host.js";

export interface ModelListing {
  provider: string;
  name: string;
  bytes?: number;
  contextWindow?: number;
  abilities: string[];
}

/** The model that the settings name, or one found by discovery. */
export async function chooseModel(_settings: Settings, _host: Host, _signal?: AbortSignal): Promise<Model> {
  throw new Error("PLACEHOLDER");
}

export async function listModels(_settings: Settings, _host: Host, _signal?: AbortSignal): Promise<ModelListing[]> {
  return []; // PLACEHOLDER
}
