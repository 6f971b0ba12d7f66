import type { Message } from "../../core/messages.js";
import type { Model, ModelRequest } from "../../core/model.js";
import { estimateTokens } from "../../core/tokens.js";
import { describeTools } from "../../models/constrained/request.js";
import { fenced } from "../grounding/named-files.js";
import { isAlike } from "./likeness.js";

/** How a draft is asked for. After the conversation it costs least, since the server's cache holds. */
export type Manner = "after the conversation" | "alone" | "diagnosed" | "as a bug report" | "sampled";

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

const report = (passage: string, wish: string): string => `Bug report: ${wish}\n\nBuggy code:\n${fenced(passage)}`;
/** Having named the fault, it changes a line that it would have copied. */
const DIAGNOSIS: Message[] = [
  { role: "user", text: report("return w + h", "area(2, 3) gives 5.") },
  { role: "assistant", text: `The bug is \`w + h\`, which should be \`w * h\`.\n${fenced("return w * h")}`, calls: [] },
];

/** The model's new version of a passage. It writes code far better in a code block than inside a JSON string. */
export async function askForDraft(
  { model, conversation, signal }: Asking,
  manner: Manner,
  passage: string,
  wish: string,
): Promise<string | undefined> {
  const question = `${fenced(passage)}\n\n${wish}`;
  const request: ModelRequest = {
    ...(manner === "after the conversation" ? following(conversation, model, question) : alone(manner, passage, wish)),
    maxOutputTokens: 2 * estimateTokens(passage) + ROOM_FOR_NEW_TOKENS,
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
  return CODE_BLOCK.exec(text)?.[2] ?? (isBareCopy(text, passage) ? text : undefined);
}

/** A reply with no code block is still a draft if it starts and ends as lines of the passage do. */
function isBareCopy(reply: string, passage: string): boolean {
  const lines = reply.trim().split("\n");
  if (reply.includes("`") && !passage.includes("`")) return false;
  const hasTwin = (line = ""): boolean => passage.split("\n").some((old) => old.trim() && isAlike(old, line));
  return (hasTwin(lines[0]) && hasTwin(lines.at(-1))) || (/^\{.*\}$/s.test(reply.trim()) && passage.startsWith("{"));
}

function alone(manner: Manner, passage: string, wish: string): ModelRequest {
  const system = "You are a careful programmer.";
  if (manner === "diagnosed") {
    return {
      system: "You fix bugs.",
      messages: [...DIAGNOSIS, { role: "user", text: report(passage, wish) }],
      tools: [],
    };
  }
  if (manner === "as a bug report") {
    const text = `${report(passage, wish)}\n\nWrite the fixed code.`;
    return { system, messages: [{ role: "user", text }], tools: [] };
  }
  return {
    system: `${system} ${ORDER}`,
    messages: [{ role: "user", text: `${fenced(passage)}\n\n${wish}` }],
    tools: [],
    ...(manner === "sampled" && { sampling: { temperature: 0.7, seed: 1 } }),
  };
}

function following(conversation: ModelRequest, model: Model, question: string): ModelRequest {
  const text = `${question}\n${ORDER}`;
  const { system, messages, cacheKey } = describeTools(conversation, model);
  const agreement: Message = { role: "assistant", text: "Show me the code to change.", calls: [] };
  return { system, messages: [...messages, agreement, ...SAMPLE, { role: "user", text }], tools: [], cacheKey };
}
