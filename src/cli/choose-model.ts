import type { Settings } from "../config/settings.js";
import type { Model } from "../core/model.js";
import type { ModelOptions } from "../models/adapter.js";
import type { Host } from "./host.js";
import { type Protocol, resolveProvider } from "./providers.js";

export interface ModelListing {
  provider: string;
  name: string;
  bytes?: number;
  contextWindow?: number;
  abilities: string[];
}

const ADAPTERS: Partial<Record<Protocol, () => Promise<(name: string, options: ModelOptions) => Model>>> = {
  ollama: async () => (await import("../models/ollama.js")).ollama,
  "openai-chat": async () => (await import("../models/openai-chat.js")).openaiChat,
};

/** The model that the settings name, or one found by discovery. */
export async function chooseModel(settings: Settings, host: Host, signal?: AbortSignal): Promise<Model> {
  if (settings.provider === "embedded")
    return (await import("./embedded-model.js")).embeddedModel(settings, host, signal);
  const provider = resolveProvider(settings.provider ?? "ollama", settings.baseUrl, settings, host);
  const { context, think, maxOutputTokens, temperature, topP, topK, minP, seed } = settings;
  const create = await ADAPTERS[provider.protocol]?.();
  if (!create || !settings.model) throw new Error("PLACEHOLDER");
  const sampling = { temperature, topP, topK, minP, seed };
  return create(settings.model, { ...provider.options, contextWindow: context, think, maxOutputTokens, sampling });
}

export async function listModels(_settings: Settings, _host: Host, _signal?: AbortSignal): Promise<ModelListing[]> {
  return []; // PLACEHOLDER
}
