import { totalmem } from "node:os";
import { basename, join } from "node:path";
import type { Embedder, Model } from "../../core/model.js";
import { defaultModels, EMBEDDING_MODEL } from "../../engine/catalog.js";
import { embedded, embeddedEmbedder } from "../../engine/embedded.js";
import { isRefusal } from "../../engine/hub.js";
import { type ModelSource, parseModelName } from "../../engine/model-name.js";
import { modelFolder, storedModel, storedModels } from "../../engine/model-store.js";
import type { ModelListing } from "../../models/discovery/served.js";
import type { Host } from "../../settings/host.js";
import type { Settings } from "../../settings/settings.js";
import { modelSettings } from "./choose-model.js";
import { install, modelStore } from "./embedded-downloads.js";

/** Fetches the engine and `settings.model` (else the default) where they are missing, after asking. */
export async function embeddedModel(settings: Settings, host: Host, signal?: AbortSignal): Promise<Model> {
  async function open(source: ModelSource): Promise<Model> {
    const { file, engine } = await install(source, settings, host, signal);
    const cacheFolder = join(host.dataFolder, "prompt-cache");
    const cacheBytes = settings.promptCacheMb === undefined ? undefined : settings.promptCacheMb * 2 ** 20;
    return embedded(file, {
      engine,
      id: source.name,
      cacheFolder,
      cacheBytes,
      ...modelSettings(settings, source.name),
    });
  }

  if (settings.model) return open(parseModelName(settings.model, host));
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const defaults = defaultModels(memory).map((known) => ({ ...known, source: parseModelName(known.name, host) }));
  const stored = defaults.find(({ source }) => storedModel(modelFolder(modelStore(host), source)));
  const offered = stored ? [stored] : defaults.filter(({ isOnlyByName }) => !isOnlyByName);
  for (const { source } of offered.slice(0, -1)) {
    try {
      return await open(source);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      host.notify(`${error.message} A smaller model may be available.`);
    }
  }
  return open((offered.at(-1) as (typeof offered)[number]).source);
}

export async function embeddingModel(settings: Settings, host: Host, signal?: AbortSignal): Promise<Embedder> {
  const source = parseModelName(settings.embedding?.model ?? EMBEDDING_MODEL.name, host);
  const { file, engine } = await install(source, settings, host, signal);
  return embeddedEmbedder(file, { engine, id: basename(source.name) });
}

export async function pullEmbedded(name: string, settings: Settings, host: Host, signal?: AbortSignal): Promise<void> {
  const source = parseModelName(name, host);
  await install(source, settings, host, signal);
  const use = storedModel(modelFolder(modelStore(host), source))?.embedding
    ? "set it as the model under [embedding] in config.toml"
    : `cinch --provider embedded --model ${source.name}`;
  host.notify(`${source.name} is ready: ${use}`);
}

export async function listEmbedded(host: Host): Promise<ModelListing[]> {
  return storedModels(modelStore(host)).map(({ name, bytes, contextWindow, embedding }) => ({
    provider: "embedded",
    name,
    bytes,
    contextWindow,
    abilities: [embedding ? "embedding" : "tools"],
  }));
}
