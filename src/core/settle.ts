import { askId, type OpenCall, openCalls } from "./calls.js";
import { explain } from "./errors.js";
import type { Log } from "./log.js";
import type { ToolCall } from "./messages.js";
import { type Action, isAction, type Run } from "./run.js";
import { type Ask, failure, isAsk, type ToolResult } from "./tool.js";

const interrupted = (content: string): ToolResult => ({ ...failure(content), uncertain: true });

const OUTCOME_UNKNOWN = interrupted(
  "Interrupted, outcome unknown: this call may or may not have taken effect. Check before repeating it.",
);

/** Gives the next logged calls a result or an open question: one that can change something, or several that read. */
export async function settle(run: Run): Promise<void> {
  if (run.signal.aborted) return abandonCalls(run.log, "Not run: the run was stopped.");
  const together: Action[] = [];
  let isBlocked = false;
  for (const { call, started, ask } of openCalls(run.log)) {
    const action = await run.tools.prepare(call);
    if (!isAction(action)) record(run.log, call, started ? OUTCOME_UNKNOWN : action);
    else if (started && !action.effects.every(canRepeat)) record(run.log, call, OUTCOME_UNKNOWN);
    else if (!runsInParallel(action)) {
      if (!ask && !isBlocked && together.length === 0) together.push(action);
      break;
    } else if (ask) isBlocked = true;
    else together.push(action);
  }
  // Every call is waited for, so that none writes to the log after a failed write has ended the run.
  for (const ended of await Promise.allSettled(together.map((action) => perform(run, action)))) {
    if (ended.status === "rejected") throw ended.reason;
  }
}

/** Closes every open call without running it. */
export function abandonCalls(log: Log, reason: string): void {
  const result = ({ started, ask }: OpenCall): ToolResult => {
    if (ask?.changed?.length) return interrupted(`Stopped part-way.\nFiles changed: ${ask.changed.join(", ")}`);
    return started ? OUTCOME_UNKNOWN : failure(reason);
  };
  for (const open of openCalls(log)) record(log, open.call, result(open));
}

/** A sub-agent is re-entered: its own log keeps it from repeating anything. */
function canRepeat({ kind }: Action["effects"][number]): boolean {
  return kind === "read" || kind === "agent";
}

function runsInParallel({ effects, readOnly }: Action): boolean {
  return readOnly && effects.every(canRepeat);
}

async function perform(run: Run, action: Action): Promise<void> {
  const { call, tool, input, effects } = action;
  run.log.emit({ type: "call", callId: call.id, name: call.name, title: tool.title?.(input) ?? "", effects });
  const explainFailure = (error: unknown): ToolResult =>
    run.signal.aborted ? interrupted("Interrupted: the run was stopped during this call.") : failure(explain(error));
  record(run.log, call, await run.dispatch(action).catch(explainFailure));
}

function record(log: Log, { id, name }: ToolCall, value: ToolResult | Ask): void {
  if (isAsk(value)) log.append({ type: "ask", callId: id, ask: { ...value, id: askId(id, value.id) } });
  else log.append({ type: "result", callId: id, name, ...value });
}
