import type { ModelRequest } from "../../core/model.js";
import type { Server } from "../server.js";

interface Slot {
  id: number;
  is_processing?: boolean;
  /** Grows with each request to the server. A slot that was never used has none. */
  id_task?: number;
}

/**
 * llama.cpp gives a request the slot whose prompt is most like it. That is right but for the first request of a
 * sub-agent, or of a question that stands alone, which would take its own parent's. This finds such a one another.
 */
export function slotChooser(
  server: Server,
): (request: ModelRequest, signal: AbortSignal) => Promise<number | undefined> {
  let last: Pick<ModelRequest, "cacheKey" | "system"> | undefined;
  let spare: number | undefined;
  const started = new Set<string>();

  return async ({ cacheKey, system }, signal) => {
    const before = last;
    const conversation = JSON.stringify([cacheKey, system]);
    const isNew = !started.has(conversation);
    last = { cacheKey, system };
    started.add(conversation);
    const sessionOf = (key?: string): string | undefined => key?.split(".")[0];
    if (!isNew || !cacheKey || sessionOf(cacheKey) !== sessionOf(before?.cacheKey)) return undefined;
    const slots = await server.probe<Slot[]>("../slots", signal);
    if (!Array.isArray(slots)) return undefined;
    const byAge = slots.toSorted((one, other) => (one.id_task ?? -1) - (other.id_task ?? -1));
    const free = byAge.slice(0, -1).filter((slot) => !slot.is_processing);
    // The one that served the last sub-agent holds the start of this one's prompt.
    spare = (free.find(({ id }) => id === spare) ?? free[0])?.id;
    return spare;
  };
}
