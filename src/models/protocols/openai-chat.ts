import type { ChatCompletionChunk } from "openai/resources/chat/completions";
import { isJsonObject, type JsonObject, parseJson } from "../../core/json.js";
import type { Model, ModelEvent, Reply, Usage } from "../../core/model.js";
import { givenAmong, toModel, withExtras } from "../adapter.js";
import { type Draft, type DraftCall, startDraft } from "../draft.js";
import { events } from "../frames.js";
import { toReplay } from "../history.js";
import { isBadRequest, optionalFields } from "../optional-fields.js";
import { MODEL_KEYS, type ModelOptions, settingsAmong } from "../options.js";
import { connect, DONE, type Server } from "../server.js";
import { llamaSlots } from "./llama-slots.js";
import { type ChatReplay, chatBody, type Quirk } from "./openai-chat-request.js";
import { assumedFacts, isOpenai, learnFacts, OPENAI } from "./openai-facts.js";

const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

/** In tokens that are not in the cache. */
const LONG_PROMPT = 256;

type CallDelta = Partial<ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: JsonObject };

interface ContentPart {
  text?: string | null;
  thinking?: ContentPart[];
}

type Delta = Pick<ChatCompletionChunk.Choice.Delta, "refusal"> &
  Partial<Record<(typeof REASONING_FIELDS)[number], string>> & {
    content?: ChatCompletionChunk.Choice.Delta["content"] | ContentPart[];
    tool_calls?: CallDelta[];
    reasoning_details?: JsonObject[];
  };

interface Chunk extends Pick<ChatCompletionChunk, "usage"> {
  /** A gateway that does not stream sends the whole `message`. */
  choices?: {
    delta?: Delta;
    message?: Delta;
    finish_reason?: string | null;
    error?: unknown;
  }[];
  /** llama.cpp. */
  timings?: { cache_n?: number; predicted_ms?: number };
  prompt_progress?: { total: number; cache?: number; processed: number };
}

/** Any other reason is a normal end, such as Together's `eos`. */
const STOPS = new Map<string, Reply["stop"]>([
  ["length", "length"],
  ["model_length", "length"],
  ["model_context_window_exceeded", "length"],
  ["content_filter", "refusal"],
  ["sensitive", "refusal"],
]);
const INTERRUPTED = /^(error|abort(ed)?|network_error|insufficient_system_resource)$|malformed_function_call/i;

const QUIRKS: [Quirk, RegExp][] = [
  ["signatures", /missing a thought_signature/i],
  ["noEffortWithTools", /function tools with reasoning_effort are not supported/i],
  ["completionTokens", /max_completion_tokens/],
  ["reasoningEverywhere", /missing.{0,20}reasoning_content|reasoning_content.{0,60}(passed back|missing|required)/i],
  ["noReasoning", /messages.{0,80}reasoning|reasoning_(content|details)/i],
  ["shortIds", /length of 9|9 alphanumeric|length 9/i],
  ["strictTurns", /role 'user' after role 'tool'|roles must alternate/i],
];

const OPTIONAL = {
  stream_options: undefined,
  prompt_cache_key: undefined,
  chat_template_kwargs: undefined,
  cache_control: undefined,
  return_progress: undefined,
  response_format: undefined,
  reasoning_effort: "think",
  temperature: "temperature",
  top_p: "topP",
  top_k: "topK",
  min_p: "minP",
  seed: "seed",
};

/** A model on the Chat Completions protocol: llama.cpp, vLLM, LM Studio, OpenRouter, OpenAI and their like. */
export function openaiChat(name: string, options: ModelOptions = {}): Model {
  const server = connect(options, OPENAI);
  const owner = `openai-chat ${name}`;
  const quirks = new Set<Quirk>();
  const slots = llamaSlots(server);
  const optional = optionalFields(name, OPTIONAL);
  return toModel(name, settingsAmong("openaiChat", options, MODEL_KEYS), {
    assumed: assumedFacts(server, options),
    async learn(signal) {
      const facts = await learnFacts(server, name, options, signal);
      facts.traits.unsupported = givenAmong(options, isOpenai(server) ? ["topK", "minP"] : []);
      return facts;
    },
    async *ask(request, { dropsThinking, reportsProgress, hasSlots }, signal) {
      const slot = hasSlots ? await slots.choose(request, signal) : undefined;
      const body = withExtras(
        optional.strip(chatBody(request, { name, owner, server, quirks, dropsThinking, reportsProgress, slot })),
        request.profile.extraBody,
      );
      for await (const event of readReply(server.stream("chat/completions", body, events, signal), server, owner)) {
        if (event.type === "reply") slots.note(event.reply.usage);
        yield event;
      }
    },
    adapt(error, facts) {
      // A template's complaint comes with a 500.
      const isRefusal = isBadRequest(error) || error.status === 500;
      const quirk = QUIRKS.find(([known, pattern]) => isRefusal && !quirks.has(known) && pattern.test(error.message));
      if (!quirk) return optional.giveUp(error, facts);
      if (quirk[0] === "noEffortWithTools") {
        facts.notices.push(
          `${name} cannot reason beside tools on this protocol. With --provider openai-responses it can.`,
        );
      }
      quirks.add(quirk[0]);
      return true;
    },
  });
}

async function* readReply(chunks: AsyncIterable<Chunk>, server: Server, owner: string): AsyncGenerator<ModelEvent> {
  const draft = startDraft();
  const replay: ChatReplay = {};
  const callFor = callMatcher(draft);
  let usage: Partial<Usage> = {};
  let stop: Reply["stop"] | undefined;
  let refused = false;
  for await (const chunk of chunks) {
    const { total = 0, cache = 0, processed = 0 } = chunk.prompt_progress ?? {};
    if (total - cache >= LONG_PROMPT) yield { type: "reading", done: processed, total };
    const choice = chunk.choices?.[0];
    const reason = choice?.finish_reason ?? "";
    if (choice?.error || INTERRUPTED.test(reason))
      throw server.refused(choice?.error ?? `the reply ended with ${reason}`);
    const delta = choice?.delta ?? choice?.message ?? {};
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) {
      replay.field ??= field;
      yield* draft.write("reasoning", delta[field]);
    }
    const parts: ContentPart[] = Array.isArray(delta.content) ? delta.content : [{ text: delta.content }];
    for (const { text, thinking } of parts) {
      if (thinking) replay.inContent = true;
      for (const thought of thinking ?? []) yield* draft.write("reasoning", thought.text);
      yield* draft.write("text", text);
    }
    yield* draft.write("text", delta.refusal);
    refused ||= Boolean(delta.refusal);
    for (const detail of delta.reasoning_details ?? []) addDetail(replay, detail, draft);
    for (const piece of delta.tool_calls ?? []) {
      const call = choice?.delta ? callFor(piece) : draft.startCall(piece.id, piece.function?.name);
      yield* draft.addArguments(call, piece.function?.arguments);
      if (piece.extra_content) replay.extras = { ...replay.extras, [call.id]: piece.extra_content };
    }
    if (chunk.usage) usage = usageOf(chunk);
    if (reason) stop = STOPS.get(reason) ?? "end";
    if (chunk === DONE || draft.isFull || (choice?.message && !choice.delta)) {
      stop ??= "end";
      break;
    }
  }
  if (!stop) throw server.cutShort();
  yield draft.finish(
    refused ? "refusal" : stop,
    usage,
    Object.keys(replay).length > 0 ? toReplay(owner, replay) : undefined,
  );
}

/** Servers leave out a call's index, reuse it, change it mid-call, or give every fragment a new id. */
function callMatcher(draft: Draft): (piece: CallDelta) => DraftCall {
  const byIndex = new Map<number | undefined, DraftCall>();

  function continued({ id, index, function: called }: CallDelta): DraftCall | undefined {
    const indexed = byIndex.get(index);
    const sameId = id ? [indexed, ...draft.calls.toReversed()].find((call) => call?.id === id) : undefined;
    const known = sameId ?? indexed ?? draft.calls.at(-1);
    // Only a name starts a call. It may also be repeated with each fragment of the same call.
    if (!known || !called?.name) return known;
    if ((id && known.id && !sameId) || (known.name && known.name !== called.name)) return undefined;
    if (typeof index === "number" && !indexed) return sameId && !isComplete(known.arguments) ? known : undefined;
    if (!/^\s*\{/.test(called.arguments ?? "") || !isComplete(known.arguments)) return known;
    // A finished call that begins again is the same one sent whole, or another if there is no id to go by.
    return sameId && Object.assign(known, { arguments: "" });
  }

  return (piece) => {
    const known = continued(piece);
    const call = known ?? draft.startCall(piece.id, piece.function?.name);
    if (!known) byIndex.set(piece.index, call);
    call.id ||= piece.id ?? "";
    call.name ||= piece.function?.name ?? "";
    return call;
  };
}

function isComplete(json: string): boolean {
  return json.trimEnd().endsWith("}") && isJsonObject(parseJson(json));
}

/** OpenRouter streams each detail in pieces, and wants it back whole. */
function addDetail(replay: ChatReplay, detail: JsonObject, draft: Draft): void {
  replay.details ??= [];
  const last = replay.details.at(-1);
  const key = detail.type === "reasoning.text" ? "text" : "summary";
  if (!last || last.type !== detail.type || last.index !== detail.index || "data" in detail) {
    draft.charge(JSON.stringify(detail).length);
    replay.details.push(detail);
    return;
  }
  draft.charge(String(detail[key]).length);
  const joined = `${last[key] ?? ""}${detail[key] ?? ""}`;
  Object.assign(last, Object.fromEntries(Object.entries(detail).filter(([, value]) => value)), { [key]: joined });
}

function usageOf({ usage, timings }: Chunk): Partial<Usage> {
  return {
    inputTokens: usage?.prompt_tokens,
    outputTokens: usage?.completion_tokens,
    cachedTokens: usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n,
    outputMs: timings?.predicted_ms && Math.round(timings.predicted_ms),
  };
}
