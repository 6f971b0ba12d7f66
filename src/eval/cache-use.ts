import type { Message } from "../core/messages.js";
import { type Model, type Reply, withStream } from "../core/model.js";
import { estimateTokens } from "../core/tokens.js";
import type { CacheUse } from "./results.js";

function spelled(message: Message): string {
  const calls = message.role === "assistant" ? message.calls.map((call) => [call.name, call.arguments]) : [];
  return `<${message.role}>${message.text}${JSON.stringify(calls)}`;
}

function sharedCharacters(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}

/**
 * Adds the prompt tokens of every request but the first to `use`. Where a local server does not say how many were
 * cached, as Ollama 0.24 does not, it is taken to hold only the request before and its reply.
 */
export function countingCacheUse(model: Model, use: CacheUse): Model {
  let held: string | undefined;
  return withStream(model, async function* (request, signal) {
    const prompt = request.system + JSON.stringify(request.tools) + request.messages.map(spelled).join("");
    let reply: Reply | undefined;
    try {
      for await (const event of model.stream(request, signal)) {
        if (event.type === "reply") reply = event.reply;
        yield event;
      }
    } finally {
      const counted = reply?.usage.cachedTokens;
      if (held !== undefined && (counted !== undefined || model.traits?.local)) {
        const tokens = reply?.usage.inputTokens || estimateTokens(prompt);
        use.tokens += tokens;
        use.cached += counted ?? Math.round((tokens * sharedCharacters(prompt, held)) / prompt.length);
        if (counted === undefined) use.estimated += tokens;
      }
      held = prompt + (reply ? spelled(reply.message) : "");
    }
  });
}
