import { finalAnswer } from "../core/conversation.js";
import { CinchError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { Layer, Run, Step } from "../core/run.js";
import { contextTokens, fixedTokens } from "../core/tokens.js";
import type { Workspace } from "../core/workspace.js";
import type { Goal } from "./compaction/compact.js";

export interface Compaction {
  /** What happens once dropping old tool output is not enough. `summarize` by default. */
  strategy?: "summarize" | "truncate-oldest";
  /** In tokens. The model's window by default, and never more. */
  budget?: number;
  /** The share of the budget at which compaction starts. 0.8 by default. */
  threshold?: number;
  /** Writes the summaries, in place of the agent's own model. */
  model?: Model;
}

const MOST_OVERFLOWS = 3;

export async function compactNow(run: Run, options: Compaction, workspace: Workspace, goal: Goal): Promise<boolean> {
  const { compact } = await import("./compaction/compact.js");
  return compact(run, options, workspace, goal);
}

export function keepWithinWindow(options: Compaction, workspace: Workspace): Layer<Step> {
  return (next) => async (run) => {
    const { log, model } = run;
    if (finalAnswer(log) !== undefined) return next(run);
    const budget = Math.min(options.budget ?? Infinity, model.contextWindow);
    const ceiling = budget * (options.threshold ?? 0.8);
    if (contextTokens(log) > ceiling) {
      const leastSaving = contextTokens(log) > model.contextWindow * 0.95 ? 1 : budget / 10;
      await compactNow(run, options, workspace, { ceiling, leastSaving });
      // Some servers would cut such a prompt silently, so it is not even tried.
      if (contextTokens(log) > model.contextWindow) throw cannotFit(run);
    }
    for (let overflows = 1; ; overflows++) {
      try {
        return await next(run);
      } catch (error) {
        if (!(error instanceof CinchError) || error.code !== "overflow") throw error;
        // The count was wrong, or the window has shrunk: aim below what has just failed.
        const goal = { ceiling: Math.min(ceiling, contextTokens(log), model.contextWindow) * 0.8, leastSaving: 1 };
        if (overflows > MOST_OVERFLOWS || !(await compactNow(run, options, workspace, goal))) throw cannotFit(run);
      }
    }
  };
}

function cannotFit({ log, model }: Run): CinchError {
  const sizes = `about ${contextTokens(log)} tokens, ${fixedTokens(log)} of them for the system prompt and tools`;
  return new CinchError(
    "overflow",
    `The prompt (${sizes}) does not fit the model's window of ${model.contextWindow}.`,
    {
      fix: "Raise the window (--context), offer fewer tools (--tools), or shorten the request and AGENTS.md.",
    },
  );
}
