import type { ToolCall } from "../core/messages.js";
import { withStream } from "../core/model.js";
import {
  type Action,
  type CallContext,
  type Dispatch,
  isAction,
  type Layer,
  type Run,
  type Step,
} from "../core/run.js";
import type { Tool } from "../core/tool.js";
import { concernsOf } from "../policy/concerns.js";
import type { Permissions } from "../policy/types.js";

/** A reply that ends with its call does so at once, and leaves nothing to gain. */
const HEAD_START_MS = 10;
const MOST_CALLS = 16;

const spelled = ({ name, arguments: input }: ToolCall): string => JSON.stringify([name, input]);

/**
 * Starts the calls that only read files, and need no approval, while the rest of the reply streams. Nothing of that is
 * logged: the call later passes every layer as usual, and at the end finds its result waiting.
 */
export function readAhead(
  permissions: Permissions,
  contextFor: (run: Run, action: Action) => CallContext,
): { step: Layer<Step>; dispatch: Layer<Dispatch> } {
  const results = new Map<string, ReturnType<Tool["run"]>>();
  let stop: AbortController | undefined;

  function drop(): void {
    stop?.abort();
    stop = undefined;
    results.clear();
  }

  async function start(call: ToolCall, run: Run, signal: AbortSignal): Promise<void> {
    const action = await run.tools.prepare(call);
    if (!isAction(action) || action.effects.length === 0 || action.effects.some(({ kind }) => kind !== "read")) return;
    const context = contextFor({ ...run, signal }, action);
    if ((await concernsOf(action, context.workspace, permissions)).length > 0 || signal.aborted) return;
    const result = action.tool.run(action.input, { ...context, progress() {} });
    results.set(spelled(call), result);
    await result;
  }

  const step: Layer<Step> = (next) => (run) => {
    const model = withStream(run.model, async function* (request, signal) {
      const timers: NodeJS.Timeout[] = [];
      const clearTimers = (): void => timers.splice(0).forEach(clearTimeout);
      function begin(call: ToolCall): void {
        stop ??= new AbortController();
        // The call itself reports a failure, if it is ever made.
        start(call, run, AbortSignal.any([signal, stop.signal])).catch(() => {});
      }
      try {
        for await (const event of run.model.stream({ ...request, earlyCalls: true }, signal)) {
          if (event.type === "retry") {
            clearTimers();
            drop();
          }
          if (event.type !== "drafted") yield event;
          else if (timers.length < MOST_CALLS) timers.push(setTimeout(begin, HEAD_START_MS, event.call));
        }
      } finally {
        clearTimers();
      }
    });
    drop();
    return next({ ...run, model });
  };

  const dispatch: Layer<Dispatch> = (next) => (action, context) => {
    // What was read before a change is out of date.
    if (!action.readOnly) drop();
    const result = results.get(spelled(action.call));
    return next(result ? { ...action, tool: { ...action.tool, run: () => result } } : action, context);
  };

  return { step, dispatch };
}
