import type { EntryOf } from "../core/entries.js";
import { perTry } from "../core/log.js";
import type { Layer, Step } from "../core/run.js";
import { oneLine } from "../core/text.js";
import { SAME_AS_BEFORE } from "../core/tool.js";

const SOURCE = "stall";
const STEER_AT_REPEATS = 3;
const STOP_AT_REPEATS = 6;
/** Ends a long cycle, in which each call comes round only now and then. */
const STOP_AT_STALE_ROUNDS = 11;
const STEER_AT_FAILURES = 5;
const STOP_AT_FAILURES = 12;
/** What differs between two runs of a command that did the same: its timings, and the clock in each usual form. */
const NOISE =
  /\b\d+(?:\.\d+ ?[mµn]?s(?:ec\w*)?| ?ms)\b|\bduration_ms:? [\d.]+|(?<![\w.:]|\.\w{1,6}:)\d?\d:\d\d(?::\d\d(?:[.,]\d+)?)?|T\d\d:[\d:.]{2,16}|\b[12]\d{9}(?:\.?\d{3,9})?\b/g;

interface Progress {
  /** The calls of the latest reply that still lack a result, spelled out. */
  open: Map<string, string>;
  round: { key: string; name: string; isRefused: boolean }[];
  seen: Set<string>;
  /** The latest result that was shown in full. */
  output: string;
  /** How often each round has come since the last new one. */
  repeats: Map<string, number>;
  staleRounds: number;
  /** Rounds in a row in which no call could even be carried out. A command that runs and fails is not one. */
  failures: number;
  /** The latest round, until the model has been steered or has replied. */
  latest: { repeats: number; names: string } | undefined;
}

const afresh = (): Progress => ({
  open: new Map(),
  round: [],
  seen: new Set(),
  output: "",
  repeats: new Map(),
  staleRounds: 0,
  failures: 0,
  latest: undefined,
});

const progress = perTry<Progress>({
  initial: afresh,
  apply(state, entry) {
    if (entry.type === "reply") {
      const spelled = entry.message.calls.map(({ id, ...call }) => [id, JSON.stringify(call)] as const);
      Object.assign(state, { open: new Map(spelled), round: [], latest: undefined });
    } else if (entry.type === "result" && state.open.has(entry.callId)) addResult(state, entry);
    else if (entry.type === "note" && entry.source === SOURCE) state.latest = undefined;
    else if (entry.type === "steer") Object.assign(state, afresh());
  },
});

function addResult(state: Progress, { callId, name, content, isError, view, outputFile }: EntryOf<"result">): void {
  if (content !== SAME_AS_BEFORE)
    state.output = (outputFile ? content.replaceAll(outputFile, "") : content).replace(NOISE, "");
  const isRefused = isError === true && view?.kind !== "terminal";
  // Models add a description of their own to a command, in new words each time.
  const call = view?.kind === "terminal" && name === "bash" ? view.command : state.open.get(callId);
  state.round.push({ key: `${call}\n${state.output}`, name, isRefused });
  state.open.delete(callId);
  if (state.open.size > 0) return;

  // Calls that run side by side end in any order.
  const keys = state.round.map(({ key }) => key).sort();
  const key = keys.join("\n");
  if (state.seen.has(key)) state.staleRounds++;
  else Object.assign(state, { staleRounds: 0, repeats: new Map() });
  const repeats = (state.repeats.get(key) ?? 0) + 1;
  state.seen.add(key);
  state.repeats.set(key, repeats);
  state.failures = state.round.every((call) => call.isRefused) ? state.failures + 1 : 0;
  state.latest = { repeats, names: oneLine([...new Set(state.round.map((call) => call.name))].join(", "), 60) };
}

/** A stall is the same calls with the same results, and nothing new in between. It is steered first, then ended. */
export function stopStalls(): Layer<Step> {
  return (next) => async (run) => {
    const { latest, staleRounds, failures } = run.log.read(progress);
    if (!latest) return next(run);
    const isRepeating = latest.repeats >= STEER_AT_REPEATS;
    if (
      latest.repeats >= STOP_AT_REPEATS ||
      (latest.repeats > STEER_AT_REPEATS && staleRounds >= STOP_AT_STALE_ROUNDS)
    ) {
      const reason = `The model kept repeating the same call (${latest.names}) with the same result.`;
      return { status: "incomplete", limit: "stall", reason };
    }
    if (failures >= STOP_AT_FAILURES) {
      return { status: "incomplete", limit: "stall", reason: `The model's last ${failures} calls all failed.` };
    }
    const text = isRepeating
      ? `That call has now given the same result ${latest.repeats} times. Do something different, or answer if the task is finished.`
      : failures === STEER_AT_FAILURES &&
        "Your last calls all failed. Read the errors and try another way, or say what is in the way.";
    if (text) run.log.append({ type: "note", source: SOURCE, text });
    return next(run);
  };
}
