import type { Fold, Log } from "../core/log.js";
import type { Layer, Step } from "../core/run.js";

const undelivered: Fold<string[]> = {
  initial: () => [],
  apply(texts, entry) {
    if (entry.type === "steer") texts.push(entry.text);
    if (entry.type === "note" && entry.source === "steer") texts.length = 0;
  },
};

/** Passes on what the user typed during the run. Says whether there was anything. */
export function deliverSteering(log: Log): boolean {
  const texts = log.read(undelivered);
  if (texts.length === 0) return false;
  log.append({ type: "note", source: "steer", text: texts.join("\n\n") });
  return true;
}

export const steer: Layer<Step> = (next) => async (run) => {
  deliverSteering(run.log);
  const ending = await next(run);
  return ending?.status === "done" && deliverSteering(run.log) ? undefined : ending;
};
