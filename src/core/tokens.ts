import { conversation } from "./conversation.js";
import type { Log } from "./log.js";
import type { Message } from "./messages.js";
import { headAndTail } from "./text.js";

/** Code runs denser than prose, and guessing low costs an overflow while guessing high costs little. */
const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_MESSAGE = 6;
const TOKENS_PER_IMAGE = 1000;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** How many characters of ordinary text make up this many tokens. */
export function charactersFor(tokens: number): number {
  return Math.floor(tokens * BYTES_PER_TOKEN);
}

/** The head and tail of the text in about this many tokens, however many of them its script takes a character. */
export function withinTokens(text: string, tokens: number): string {
  const size = estimateTokens(text);
  return size <= tokens ? text : headAndTail(text, Math.floor((text.length * tokens) / size));
}

/** The most characters that one tool result may take of this window. */
export function outputLimit(contextWindow: number): number {
  return Math.min(50_000, charactersFor(400 + contextWindow / 10));
}

export function estimateMessages(messages: readonly Message[]): number {
  let tokens = 0;
  for (const message of messages) {
    tokens += TOKENS_PER_MESSAGE + estimateTokens(message.text);
    if (message.role !== "assistant") tokens += (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
    else tokens += estimateTokens((message.reasoning ?? "") + JSON.stringify(message.calls));
  }
  return tokens;
}

/** The system prompt, the tools and the worked example. */
export function fixedTokens(log: Log): number {
  const { system, tools, example } = log.read(conversation).prompt;
  return estimateTokens(system + JSON.stringify(tools)) + estimateMessages(example);
}

/** The size of the next request: the server's last count, plus an estimate of what followed it. */
export function contextTokens(log: Log): number {
  const { measured, messages } = log.read(conversation);
  return (measured?.tokens ?? fixedTokens(log)) + estimateMessages(messages.slice(measured?.messages ?? 0));
}
