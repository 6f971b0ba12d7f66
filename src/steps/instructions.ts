import type { Log } from "../core/log.js";
import { estimateTokens } from "../core/tokens.js";
import { sessionWork } from "../core/work.js";

export const INSTRUCTIONS = "instructions";

const WITHDRAWN = "The standing instructions given earlier no longer apply.";

/**
 * Standing instructions go in the conversation, not the system prompt, so that a server's cache of the prompt
 * and tools serves every folder. A change is appended, so the prompt still only grows.
 */
export function noteInstructions(log: Log, instructions: string | undefined, contextWindow: number): void {
  const told = log.read(sessionWork).notes.get(INSTRUCTIONS);
  const text = instructions?.trim() || (told && WITHDRAWN);
  if (!text || text === told) return;
  const tokens = estimateTokens(text);
  if (tokens > contextWindow / 4) {
    const size = `about ${tokens} tokens, over a quarter of the ${contextWindow}-token window`;
    log.emit({ type: "notice", text: `The project's instructions take ${size}. Shorten them, or raise the window.` });
  }
  log.append({ type: "note", source: INSTRUCTIONS, text, lead: true });
}
