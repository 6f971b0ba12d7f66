import type { Json, JsonObject } from "./json.js";

export interface Image {
  mediaType: string;
  /** Base64, with no `data:` prefix. */
  data: string;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Always an object, because servers reject a history that holds anything else. */
  arguments: JsonObject;
  /** What the model wrote, when it could not be read as an object. Such a call is answered, never run. */
  malformed?: string;
}

export interface UserMessage {
  role: "user";
  text: string;
  images?: Image[];
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  reasoning?: string;
  calls: ToolCall[];
  /** What a protocol wants back unchanged, such as signed reasoning. Only the `owner` that made it may send it. */
  replay?: { owner: string; data: Json };
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  text: string;
  isError?: boolean;
  images?: Image[];
}

export type Message = UserMessage | AssistantMessage | ToolMessage;
