import type { App, AppOptions } from "../cli/app-types.js";
import type { Outcome } from "../core/outcome.js";

/** `cinch run --worktree` and `--best-of`. `perform` sends the request and shows its progress, but prints no ending. */
export async function runInWorktree(
  _options: AppOptions,
  _request: { prompt: string; attempts: number },
  _perform: (app: App) => Promise<Outcome>,
): Promise<Outcome> {
  throw new Error("PLACEHOLDER");
}
