import { CinchError } from "../../core/errors.js";
import type { Message } from "../../core/messages.js";
import type { Model, ModelEvent, ModelRequest, ModelTraits } from "../../core/model.js";
import {
  billionsIn,
  type CompleteRequest,
  type Facts,
  fitWindow,
  givenAmong,
  isSameModel,
  positive,
  samplingAmong,
  toModel,
  withExtras,
} from "../adapter.js";
import { startDraft } from "../draft.js";
import { OUT_OF_MEMORY } from "../failures.js";
import { MODEL_KEYS, type ModelOptions, settingsAmong } from "../options.js";
import { profileOf } from "../profiles.js";
import { HOSTED_SILENCE_MS } from "../server.js";
import { clientOf, ollamaServer } from "./ollama-client.js";
import { ollamaSchema } from "./ollama-schema.js";
import type { OllamaChatRequest, OllamaClient, OllamaMessage, OllamaModelInfo } from "./ollama-types.js";

export interface OllamaOptions extends ModelOptions {
  /** How long the model stays loaded after a request: seconds, or a duration. The default is "30m". */
  keepAlive?: number | string;
  /** Used in place of a connection to `baseUrl`. */
  client?: Pick<OllamaClient, "show" | "chatStream"> & Partial<Pick<OllamaClient, "listLoaded">>;
}

const USUAL_WINDOW = 32_768;
const SMALLEST_WINDOW = 4096;

/** A model on Ollama's native API. */
export function ollama(name: string, options: OllamaOptions = {}): Model {
  const server = ollamaServer(options);
  let client = options.client ?? clientOf(server);
  const { isLocal } = server;
  let takesLevels = true;
  let alwaysThinks = false;
  let hasOwnPenalty = false;
  /** The window before memory ran out. */
  let fullWindow: number | undefined;

  function thinkField({ think }: ModelRequest, { thinking }: ModelTraits): OllamaChatRequest["think"] {
    if (think === "off") return alwaysThinks ? "low" : false;
    return thinking === false || !think ? undefined : !takesLevels || think;
  }

  async function* ask(request: CompleteRequest, facts: Facts, signal: AbortSignal): AsyncGenerator<ModelEvent> {
    const { system, messages, tools, sampling, profile } = request;
    const body: OllamaChatRequest = {
      model: name,
      messages: [...(system ? [{ role: "system", content: system } as const] : []), ...messages.map(toWire)],
      tools:
        tools.length === 0
          ? undefined
          : tools.map(({ name, description, parameters }) => ({
              type: "function",
              function: { name, description, parameters: ollamaSchema(parameters) },
            })),
      // Its grammar would suppress every call.
      format: tools.length === 0 ? request.format : undefined,
      think: thinkField(request, facts.traits),
      keep_alive: options.keepAlive ?? "30m",
      // Left to itself, Ollama drops the oldest messages without a word.
      truncate: false,
      shift: false,
      options: {
        num_ctx: facts.contextWindow,
        num_predict: request.maxOutputTokens,
        temperature: sampling?.temperature,
        top_p: sampling?.topP,
        top_k: sampling?.topK,
        min_p: sampling?.minP,
        seed: sampling?.seed,
        // Its default penalises the prompt's last words too: the very names that a call or a draft has to copy.
        repeat_penalty: (request.format || profile.editFormat === "rewrite") && !hasOwnPenalty ? 1 : undefined,
      },
    };
    // Ollama reads a number such as `presence_penalty` only among its options.
    const numbers = Object.entries(profile.extraBody).filter(
      ([field, value]) => typeof value === "number" && !(field in body),
    );
    const extended = withExtras(withExtras(body, { options: Object.fromEntries(numbers) }), profile.extraBody);
    const draft = startDraft();
    for await (const part of client.chatStream(extended, signal)) {
      fullWindow = undefined;
      yield* draft.write("reasoning", part.message?.thinking);
      yield* draft.write("text", part.message?.content);
      for (const call of part.message?.tool_calls ?? []) {
        yield* draft.addArguments(draft.startCall(call.id, call.function?.name), call.function?.arguments);
      }
      if (!part.done && !draft.isFull) continue;
      return yield draft.finish(part.done_reason === "length" ? "length" : "end", {
        inputTokens: part.prompt_eval_count,
        outputTokens: part.eval_count,
        cachedTokens: part.prompt_eval_cached_count,
        outputMs: part.eval_duration && Math.round(part.eval_duration / 1e6),
      });
    }
  }

  function shrink(error: CinchError, facts: Facts): true {
    fullWindow ??= facts.contextWindow;
    if (facts.contextWindow <= SMALLEST_WINDOW) {
      // The next attempt may find more memory free.
      facts.contextWindow = fullWindow;
      const fix = "Close other programs, or choose a smaller model: `cinch models` lists their sizes.";
      throw new CinchError("rejected", error.message, { fix, status: error.status, cause: error });
    }
    facts.contextWindow = Math.max(SMALLEST_WINDOW, Math.floor(facts.contextWindow / 2));
    facts.notices.push(`Memory ran out, so ${name} gets a window of ${facts.contextWindow} tokens.`);
    return true;
  }

  return toModel(name, settingsAmong("ollama", options, { ...MODEL_KEYS, keepAlive: true, client: true }), {
    assumed: { contextWindow: options.contextWindow ?? USUAL_WINDOW, traits: { local: isLocal }, notices: [] },
    async learn(signal) {
      const mayKeepWindow = options.contextWindow === undefined;
      const [info, loaded] = await Promise.all([
        client.show(name, signal),
        mayKeepWindow ? client.listLoaded?.(signal).catch(() => undefined) : undefined,
      ]);
      if (info.capabilities?.includes("embedding") && !info.capabilities.includes("completion")) {
        const fix = "`cinch models` lists the models that can.";
        throw new CinchError("usage", `${name} makes embeddings and cannot hold a conversation.`, { fix });
      }
      hasOwnPenalty = /^repeat_penalty\s/m.test(info.parameters ?? "");
      // The family holds for a copy under any name.
      alwaysThinks = profileOf({ id: info.details?.family || name }).alwaysThinks ?? false;
      // A cloud model is a hosted one, although its replies come through this machine.
      if (info.remote_host && !options.client) {
        client = clientOf(ollamaServer({ ...options, idleTimeoutMs: options.idleTimeoutMs ?? HOSTED_SILENCE_MS }));
      }
      const facts = ollamaFacts(name, info, options, isLocal);
      // Asking for less would load the model again, and take the larger window from whoever set it.
      const inMemory = positive(loaded?.find((model) => isSameModel(model.name, name))?.context_length);
      return { ...facts, contextWindow: Math.max(facts.contextWindow, inMemory ?? 0) };
    },
    ask,
    adapt(error, facts) {
      if (error.code === "rejected" && OUT_OF_MEMORY.test(error.message)) return shrink(error, facts);
      if (takesLevels && /think value|invalid think/.test(error.message)) takesLevels = false;
      else if (facts.traits.thinking !== false && /not support thinking/.test(error.message))
        facts.traits.thinking = false;
      else return false;
      return true;
    },
  });
}

export function ollamaFacts(name: string, info: OllamaModelInfo, options: ModelOptions, isLocal: boolean): Facts {
  const { model_info: model = {}, capabilities } = info;
  const trained = positive(model?.[`${model["general.architecture"]}.context_length`]);
  const inModelfile = (key: string): number =>
    Number(new RegExp(`^${key}\\s+(\\S+)`, "m").exec(info.parameters ?? "")?.[1]);
  const local = isLocal && !info.remote_host;
  // A cloud model always runs with its whole window.
  const usual = (info.remote_host ? trained : positive(inModelfile("num_ctx"))) ?? USUAL_WINDOW;
  const thinking = capabilities?.includes("thinking");
  const traits: ModelTraits = {
    local,
    tools: capabilities?.includes("tools"),
    schemas: !info.remote_host,
    vision: capabilities?.includes("vision"),
    thinking,
    parameters: billionsIn(info.details?.parameter_size) ?? billionsIn(name),
    sampling: samplingAmong(inModelfile),
    unsupported: givenAmong(options, thinking === false ? ["think"] : []),
  };
  return {
    ...fitWindow(name, options.contextWindow, trained, usual),
    traits,
    warmsUp: local,
  };
}

function toWire(message: Message): OllamaMessage {
  const { role, text: content } = message;
  if (message.role === "assistant") {
    const calls = message.calls.map(({ id, name, arguments: input }) => ({ id, function: { name, arguments: input } }));
    return { role, content, thinking: message.reasoning, tool_calls: calls.length > 0 ? calls : undefined };
  }
  const images = message.images?.map((image) => image.data);
  if (message.role === "user") return { role, content, images };
  return { role, content, images, tool_name: message.name, tool_call_id: message.callId };
}
