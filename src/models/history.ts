import type { Json } from "../core/json.js";
import type { AssistantMessage, Image, Message } from "../core/messages.js";

/** The messages for a model that cannot see: a note stands in for the images. */
export function withoutImages(messages: readonly Message[]): Message[] {
  return messages.map((message) => {
    if (message.role === "assistant" || !message.images?.length) return message;
    const text = `${message.text}\n[An image was left out: this model cannot see images.]`.trimStart();
    return { ...message, text, images: undefined };
  });
}

export function hasImages(messages: readonly Message[]): boolean {
  return messages.some((message) => message.role !== "assistant" && Boolean(message.images?.length));
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

/** The ids that Responses and Messages take. */
export const LONG_ID = /^[\w-]{1,64}$/;

/** A call's id as this server takes it, whichever server made it. The same id always gives the same answer. */
export function wireId(id: string, accepted = /^[\w-]{1,40}$/): string {
  if (accepted.test(id)) return id;
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(id).digest("hex").slice(0, 9);
}

/** The history may hold any name that a model once made up. */
export function wireName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** What this adapter stored with its own reply. Another model's signed reasoning is never sent. */
export function replayOf<Data>(message: AssistantMessage, owner: string): Data | undefined {
  return message.replay?.owner === owner ? (message.replay.data as Data) : undefined;
}

export function toReplay(owner: string, data: object): { owner: string; data: Json } {
  return { owner, data: data as Json };
}
