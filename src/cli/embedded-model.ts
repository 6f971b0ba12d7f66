import type { Settings } from "../config/settings.js";
import type { Model } from "../core/model.js";
import type { ModelListing } from "./choose-model.js";
import type { Host } from "./host.js";

/** Fetches the engine and `settings.model` (else the default) where they are missing, after asking. */
export async function embeddedModel(_settings: Settings, _host: Host, _signal?: AbortSignal): Promise<Model> {
  throw new Error("PLACEHOLDER");
}

export async function pullEmbedded(
  _name: string,
  _settings: Settings,
  _host: Host,
  _signal?: AbortSignal,
): Promise<void> {
  throw new Error("PLACEHOLDER");
}

export async function listEmbedded(_host: Host): Promise<ModelListing[]> {
  return []; // PLACEHOLDER
}
