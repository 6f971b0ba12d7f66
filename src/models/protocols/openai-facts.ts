import type { ModelTraits } from "../../core/model.js";
import { billionsIn, type Facts, fitWindow, isSameModel, positive, samplingAmong } from "../adapter.js";
import type { ModelOptions } from "../options.js";
import { profileOf } from "../profiles.js";
import type { Server, ServerDefaults } from "../server.js";

/** An entry of `/v1/models`, with the fields that various servers add to it. */
export interface ListedModel {
  id: string;
  owned_by?: string;
  /** vLLM. */
  max_model_len?: number;
  /** Gateways, and Anthropic. */
  max_input_tokens?: number;
  max_context_length?: number;
  context_window?: number;
  /** OpenRouter. */
  context_length?: number;
  supported_parameters?: string[];
  architecture?: { input_modalities?: string[] };
  /** llama.cpp. Only its router of several models gives a `status`. */
  meta?: { n_params?: number; size?: number };
  status?: { value?: string };
}

interface Description extends Pick<Facts, "warmsUp" | "dropsThinking" | "reportsProgress" | "hasSlots"> {
  window?: number;
  traits?: ModelTraits;
  notice?: string;
}

interface Question {
  server: Server;
  name: string;
  listed: ListedModel | undefined;
  /** A router loads a model to describe it, which may push another out of memory. */
  mayLoad: boolean;
  signal: AbortSignal;
}

type Describer = (question: Question) => Promise<Description | undefined>;

export const OPENAI: ServerDefaults = { baseUrl: "https://api.openai.com/v1" };

const LOCAL_WINDOW = 32_768;
const HOSTED_WINDOW = 128_000;
/** What LM Studio and Ollama load a model with unless they are told otherwise. */
const UNLOADED_WINDOW = 4096;
/** The sampling of a llama.cpp server that was started with none. */
const LLAMA_CPP_SAMPLING = { temperature: 0.8, top_p: 0.95, top_k: 40, min_p: 0.05 };

export function isOpenai(server: Server): boolean {
  return server.url.hostname === "api.openai.com";
}

export function assumedFacts(server: Server, options: ModelOptions): Facts {
  const contextWindow = options.contextWindow ?? (server.isLocal ? LOCAL_WINDOW : HOSTED_WINDOW);
  return { contextWindow, traits: { local: server.isLocal }, notices: [] };
}

/** Asks a server with an OpenAI-style `/v1` for the window that it really loaded, which each kind states elsewhere. */
export async function learnFacts(
  server: Server,
  name: string,
  options: ModelOptions,
  signal: AbortSignal,
): Promise<Facts> {
  const { window, traits, warmsUp, notice, ...abilities } = await describe(server, name, signal);
  const usual = window ?? assumedFacts(server, {}).contextWindow;
  const facts = fitWindow(name, options.contextWindow, notice ? undefined : window, usual);
  const unstated = `${server.address} does not state its window, so ${usual} tokens are assumed. --context sets it.`;
  if (!options.contextWindow && (notice || !window)) facts.notices.push(notice ?? unstated);
  const parameters = traits?.parameters ?? billionsIn(name);
  return {
    ...facts,
    traits: { local: server.isLocal, ...traits, parameters },
    warmsUp: warmsUp && server.isLocal,
    ...abilities,
  };
}

export function describeListed(listed: ListedModel | undefined): Description {
  const takes = (parameter: string): boolean | undefined => listed?.supported_parameters?.includes(parameter);
  const { max_model_len, max_input_tokens, context_length, context_window, max_context_length } = listed ?? {};
  return {
    window: [max_model_len, max_input_tokens, context_length, context_window, max_context_length].find(positive),
    traits: {
      tools: takes("tools"),
      thinking: takes("reasoning"),
      schemas: max_model_len ? true : takes("structured_outputs"),
      vision: listed?.architecture?.input_modalities?.includes("image"),
    },
  };
}

export function entriesOf(answer: { data?: ListedModel[] } | undefined): ListedModel[] {
  return Array.isArray(answer?.data) ? answer.data.filter((entry) => typeof entry?.id === "string") : [];
}

async function describe(server: Server, name: string, signal: AbortSignal): Promise<Description> {
  if (isOpenai(server)) {
    const window = profileOf({ id: name }).contextWindow ?? HOSTED_WINDOW;
    return { window, traits: { tools: true, schemas: true } };
  }
  const entries = entriesOf(await server.probe("models", signal));
  // llama.cpp serves its one model under any name.
  const listed = entries.find(({ id }) => id === name) ?? (entries.length === 1 ? entries[0] : undefined);
  return describeModel({ server, name, listed, mayLoad: true, signal });
}

export async function describeModel(question: Question): Promise<Description> {
  const { server, listed } = question;
  const isWorthAsking = !listed?.max_model_len && (server.isLocal || listed?.owned_by === "llamacpp");
  for (const describer of isWorthAsking ? [llamaCpp, lmStudio, olderLmStudio, ollamaBehindV1] : []) {
    const description = await describer(question);
    if (description) return description;
  }
  return describeListed(listed);
}

const llamaCpp: Describer = async ({ server, name, listed, mayLoad, signal }) => {
  const props = await server.probe<{
    default_generation_settings?: { n_ctx?: number; params?: Record<string, unknown> };
    modalities?: { vision?: boolean };
    total_slots?: number;
    chat_template?: unknown;
    chat_template_caps?: { supports_tools?: boolean };
  }>(
    listed?.status ? `../props?model=${encodeURIComponent(name)}${mayLoad ? "" : "&autoload=false"}` : "../props",
    signal,
  );
  const window = positive(props?.default_generation_settings?.n_ctx);
  if (!props || !window) return undefined;
  const weights = positive(listed?.meta?.n_params);
  const tools = props.chat_template_caps?.supports_tools;
  const traits = { tools, schemas: true, vision: props.modalities?.vision, parameters: weights && weights / 1e9 };
  const sampling = samplingAmong((field) => {
    // It states them as 32-bit floats.
    const value = Math.round(Number(props.default_generation_settings?.params?.[field]) * 1e4) / 1e4;
    return value === LLAMA_CPP_SAMPLING[field] ? undefined : value;
  });
  const dropsThinking = String(props.chat_template).includes("preserve_thinking");
  const hasSlots = (props.total_slots ?? 1) > 1 && !listed?.status;
  return { window, traits: { ...traits, sampling }, warmsUp: true, dropsThinking, reportsProgress: true, hasSlots };
};

const lmStudio: Describer = async ({ server, name, signal }) => {
  const answer = await server.probe<{
    models?: {
      key?: string;
      params_string?: string;
      capabilities?: { vision?: boolean };
      loaded_instances?: { id?: string; config?: { context_length?: number } }[];
    }[];
  }>("../api/v1/models", signal);
  const model = answer?.models?.find(
    ({ key, loaded_instances }) => key === name || loaded_instances?.some(({ id }) => id === name),
  );
  if (!model) return undefined;
  const instance = model.loaded_instances?.find(({ id }) => id === name) ?? model.loaded_instances?.[0];
  const traits = { vision: model.capabilities?.vision, parameters: billionsIn(model.params_string) };
  return inLmStudio(name, instance?.config?.context_length, traits);
};

const olderLmStudio: Describer = async ({ server, name, signal }) => {
  type Entry = ListedModel & { type?: string; loaded_context_length?: number };
  const entries: Entry[] = entriesOf(await server.probe("../api/v0/models", signal));
  const model = entries.find(({ id }) => id === name);
  return model && inLmStudio(name, model.loaded_context_length, { vision: model.type === "vlm" });
};

function inLmStudio(name: string, window: number | undefined, traits: ModelTraits): Description {
  const notice = `${name} is not loaded, so a window of ${UNLOADED_WINDOW} is assumed. Load it with \`lms load ${name} --context-length 32768\`.`;
  return {
    window: window ?? UNLOADED_WINDOW,
    traits: { ...traits, schemas: true },
    warmsUp: true,
    notice: window ? undefined : notice,
  };
}

const ollamaBehindV1: Describer = async ({ server, name, signal }) => {
  const answer = await server.probe<{ models?: { name?: string; context_length?: number }[] }>("../api/ps", signal);
  if (!Array.isArray(answer?.models)) return undefined;
  const loaded = answer.models.find((model) => isSameModel(model.name, name));
  const notice = `${server.address} is Ollama, which cuts a long prompt silently on this protocol. --provider ollama prevents that.`;
  return { window: loaded?.context_length ?? UNLOADED_WINDOW, traits: { schemas: true }, notice };
};
