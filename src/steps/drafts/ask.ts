import type { Message } from "../../core/messages.js";
import type { Model, ModelRequest } from "../../core/model.js";
import { estimateTokens } from "../../core/tokens.js";
import { describeTools } from "../../models/constrained/request.js";
import { fenced } from "../named-files.js";

/** How a draft is asked for. After the conversation it costs least, since the server's cache holds. */
export type Manner = "after the conversation" | "alone" | "alone, sampled";

export interface Asking {
  model: Model;
  /** The request that the model answered by choosing to edit. */
  conversation: ModelRequest;
  signal: AbortSignal;
}

const ORDER = "Reply with the changed code only.";
const ROOM_FOR_NEW_TOKENS = 400;
const CODE_BLOCK = /^(`{3,})[^\n`]*\n([\s\S]*?)\n?^\1[ \t]*$/m;

const SAMPLE_START = "def size():";
/** Breaks the habit of replying in JSON that the conversation has built up. */
const SAMPLE: Message[] = [
  { role: "user", text: `${fenced(`${SAMPLE_START}\n    return 2`)}\n\nsize should be 3.\n${ORDER}` },
  { role: "assistant", text: fenced(`${SAMPLE_START}\n    return 3`), calls: [] },
];

/** The model's new version of a passage. It writes code far better in a code block than inside a JSON string. */
export async function askForDraft(
  { model, conversation, signal }: Asking,
  manner: Manner,
  passage: string,
  wish: string,
): Promise<string | undefined> {
  const question = `${fenced(passage)}\n\n${wish}`;
  const plain = { tools: [], maxOutputTokens: 2 * estimateTokens(passage) + ROOM_FOR_NEW_TOKENS };
  const request: ModelRequest =
    manner === "after the conversation"
      ? { ...following(conversation, model, `${question}\n${ORDER}`), ...plain }
      : {
          system: `You are a careful programmer. ${ORDER}`,
          messages: [{ role: "user", text: question }],
          ...(manner === "alone, sampled" && { sampling: { temperature: 0.7, seed: 1 } }),
          ...plain,
        };
  let text = "";
  for await (const event of model.stream(request, signal)) {
    if (event.type === "reply") text = event.reply.message.text;
    else if (event.type === "retry") text = "";
    else if (event.type === "delta" && event.channel === "text") text += event.text;
    // It has gone back to writing calls or is copying the sample, and the rest is not worth waiting for.
    if (text.startsWith('{"name"') || (text.includes(SAMPLE_START) && !question.includes(SAMPLE_START)))
      return undefined;
  }
  return CODE_BLOCK.exec(text)?.[2];
}

function following(conversation: ModelRequest, model: Model, text: string): ModelRequest {
  const { system, messages, cacheKey } = describeTools(conversation, model);
  const agreement: Message = { role: "assistant", text: "Show me the code to change.", calls: [] };
  return { system, messages: [...messages, agreement, ...SAMPLE, { role: "user", text }], tools: [], cacheKey };
}
