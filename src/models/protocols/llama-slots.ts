import type { ModelRequest, Usage } from "../../core/model.js";
import type { Server } from "../server.js";

interface Slot {
  id: number;
  is_processing?: boolean;
  /** Grows with each request to the server. A slot that was never used has none. */
  id_task?: number;
}

export interface Slots {
  choose(request: ModelRequest, signal: AbortSignal): Promise<number | undefined>;
  /** Takes the server's counts for the request that was chosen for last. */
  note(usage: Usage): void;
}

/**
 * llama.cpp gives a request the slot whose prompt is most like it, so a sub-agent takes its own parent's. Mostly the
 * server has put the parent's prompt aside by then, and another slot would only cost the sub-agent the start that they
 * share. So sub-agents get a slot of their own once a parent has come back to find most of its prompt gone.
 */
export function llamaSlots(server: Server): Slots {
  const sessionOf = (key?: string): string | undefined => key?.split(".")[0];
  /** The size of each conversation's latest prompt. */
  const sizes = new Map<string, number>();
  let last: { conversation: string; session?: string; isSwitch: boolean } | undefined;
  let losesPrompts = false;
  let spare: number | undefined;

  return {
    async choose({ cacheKey, system }, signal) {
      const conversation = JSON.stringify([cacheKey, system]);
      const session = sessionOf(cacheKey);
      const isSwitch = !!session && session === last?.session && conversation !== last.conversation;
      last = { conversation, session, isSwitch };
      if (!isSwitch || !losesPrompts || sizes.has(conversation)) return undefined;
      const slots = await server.probe<Slot[]>("../slots", signal);
      if (!Array.isArray(slots)) return undefined;
      const byAge = slots.toSorted((one, other) => (one.id_task ?? -1) - (other.id_task ?? -1));
      const free = byAge.slice(0, -1).filter((slot) => !slot.is_processing);
      // The one that served the last sub-agent holds the start of this one's prompt.
      spare = (free.find(({ id }) => id === spare) ?? free[0])?.id;
      return spare;
    },
    note({ inputTokens, cachedTokens = inputTokens }) {
      if (!last) return;
      losesPrompts ||= last.isSwitch && cachedTokens < (sizes.get(last.conversation) ?? 0) / 2;
      sizes.set(last.conversation, inputTokens);
    },
  };
}
