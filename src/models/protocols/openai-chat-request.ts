import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import type { JsonObject } from "../../core/json.js";
import type { AssistantMessage, Image } from "../../core/messages.js";
import type { ModelRequest } from "../../core/model.js";
import type { CompleteRequest } from "../adapter.js";
import { dataUrl, replayOf, wireId, wireName } from "../history.js";
import type { Server } from "../server.js";
import { isOpenai } from "./openai-facts.js";

/** What is kept with a reply, so that its reasoning goes back under the name that it came with. */
export interface ChatReplay {
  field?: string;
  /** Mistral's thinking, which comes among the parts of the content. */
  inContent?: boolean;
  /** OpenRouter's `reasoning_details`. */
  details?: JsonObject[];
  /** Gemini's signature for each call, by the call's id. */
  extras?: Record<string, JsonObject>;
}

/** The demands that a server has made by refusing a request. */
export type Quirk =
  | "completionTokens"
  | "reasoningEverywhere"
  | "noReasoning"
  | "shortIds"
  | "strictTurns"
  | "signatures"
  | "noEffortWithTools";

export interface ChatTarget {
  name: string;
  owner: string;
  server: Server;
  quirks: ReadonlySet<Quirk>;
  dropsThinking: boolean | undefined;
  reportsProgress?: boolean;
  slot?: number;
}

/** The fields that other servers add to OpenAI's. */
interface Extensions {
  return_progress?: boolean;
  id_slot?: number;
  top_k?: number;
  min_p?: number;
  reasoning?: { effort: string };
  chat_template_kwargs?: { enable_thinking?: boolean; preserve_thinking?: boolean };
  cache_control?: { type: "ephemeral" };
}

/** Gemini takes this for a call whose own signature is gone, as after compaction or a change of model. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

export function chatBody(request: CompleteRequest, target: ChatTarget): object {
  const { tools, sampling, format, maxOutputTokens, profile } = request;
  const isOfficial = isOpenai(target.server);
  return {
    model: target.name,
    messages: chatMessages(request, target),
    tools:
      tools.length === 0
        ? undefined
        : tools.map(({ name, description, parameters }) => ({
            type: "function",
            function: { name, description, parameters },
          })),
    response_format: format && { type: "json_schema", json_schema: { name: "reply", schema: format } },
    stream: true,
    stream_options: { include_usage: true },
    ...(isOfficial || target.quirks.has("completionTokens")
      ? { max_completion_tokens: maxOutputTokens }
      : { max_tokens: maxOutputTokens }),
    ...(isOfficial ? { prompt_cache_key: request.cacheKey } : { top_k: sampling?.topK, min_p: sampling?.minP }),
    return_progress: target.reportsProgress,
    id_slot: target.slot,
    temperature: sampling?.temperature,
    top_p: sampling?.topP,
    seed: sampling?.seed,
    cache_control: profile.cachesOnRequest ? { type: "ephemeral" } : undefined,
    ...thinkFields(request, target),
  } satisfies ChatCompletionCreateParamsStreaming & Extensions;
}

function thinkFields(
  { think, tools, profile }: CompleteRequest,
  { server, quirks, dropsThinking }: ChatTarget,
): Extensions & Pick<ChatCompletionCreateParamsStreaming, "reasoning_effort"> {
  if (tools.length > 0 && quirks.has("noEffortWithTools")) return { reasoning_effort: "none" };
  const effort = think === "off" ? (profile.alwaysThinks ? "low" : "none") : think;
  if (server.url.hostname === "openrouter.ai") return { reasoning: effort && { effort } };
  const switches = {
    ...(think && server.isLocal && { enable_thinking: think !== "off" }),
    ...((dropsThinking || profile.dropsThinking) && { preserve_thinking: true }),
  };
  return { reasoning_effort: effort, chat_template_kwargs: Object.keys(switches).length > 0 ? switches : undefined };
}

function chatMessages({ system, messages }: ModelRequest, target: ChatTarget): ChatCompletionMessageParam[] {
  const wire: ChatCompletionMessageParam[] = system ? [{ role: "system", content: system }] : [];
  const idOf = (id: string): string => wireId(id, target.quirks.has("shortIds") ? /^[a-z\d]{9}$/i : undefined);
  // A result cannot hold images, so they follow in a user's message: the user's own, if that comes next.
  let owed: Image[] = [];
  const addUser = (text: string, images: Image[]): void => {
    if (target.quirks.has("strictTurns") && wire.at(-1)?.role === "tool")
      wire.push({ role: "assistant", content: "Noted." });
    wire.push({ role: "user", content: images.length > 0 ? withImages(text, images) : text });
    owed = [];
  };
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") addUser(message.text, [...owed, ...(message.images ?? [])]);
    else if (message.role === "assistant") wire.push(assistant(message, target, idOf));
    else {
      wire.push({ role: "tool", tool_call_id: idOf(message.callId), content: message.text });
      owed.push(...(message.images ?? []));
      const next = messages[index + 1]?.role ?? "assistant";
      if (owed.length > 0 && next === "assistant") addUser("The images from the results above:", owed);
    }
  }
  return wire;
}

function withImages(text: string, images: Image[]): ChatCompletionContentPart[] {
  const parts = images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }) as const);
  return text ? [{ type: "text", text }, ...parts] : parts;
}

function assistant(
  message: AssistantMessage,
  { owner, quirks }: ChatTarget,
  idOf: (id: string) => string,
): ChatCompletionAssistantMessageParam {
  const { field, inContent, details, extras } =
    (!quirks.has("noReasoning") && replayOf<ChatReplay>(message, owner)) || {};
  const calls = message.calls.map(({ id, name, arguments: input }, index) => ({
    id: idOf(id),
    type: "function" as const,
    function: { name: wireName(name), arguments: JSON.stringify(input) },
    extra_content: extras?.[id] ?? (index === 0 && quirks.has("signatures") ? UNSIGNED : undefined),
  }));
  return {
    role: "assistant",
    content: message.text,
    tool_calls: calls.length > 0 ? calls : undefined,
    ...(quirks.has("reasoningEverywhere") && { reasoning_content: message.reasoning ?? "" }),
    ...(field && { [field]: message.reasoning }),
    ...(inContent && message.reasoning && afterThinking(message.reasoning, message.text)),
    ...(details && { reasoning_details: details }),
  };
}

function afterThinking(reasoning: string, text: string): object {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: reasoning }] };
  return { content: text ? [thinking, { type: "text", text }] : [thinking] };
}
