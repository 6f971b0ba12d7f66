import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import type { App, AppOptions } from "../cli/app-types.js";
import { chooseModel } from "../cli/choose-model.js";
import type { Settings } from "../config/settings.js";
import { type Model, withStream } from "../core/model.js";
import type { Outcome } from "../core/outcome.js";
import { deleteBranch } from "../workspace/worktree.js";
import { type Attempt, attemptInWorktree } from "./attempt.js";
import { isModelLost } from "./model-lost.js";
import { openCheckout } from "./repositories.js";

const RETRY_TEMPERATURE = 0.7;

function branchFor(prompt: string): string {
  const words =
    prompt
      .slice(0, 200)
      .toLowerCase()
      .match(/[a-z0-9]{1,12}/g) ?? [];
  return `cinch/${[...words.slice(0, 4), randomBytes(3).toString("hex")].join("-")}`;
}

/** The same prompt with the same sampling would fail in the same way. A temperature that the user set stays. */
function varied(model: Model, { temperature, seed }: Settings, retries: number): Model {
  if (retries === 0) return model;
  return withStream(model, (request, signal) => {
    const sampling = { ...request.sampling };
    if (temperature === undefined && model.traits?.local) sampling.temperature = RETRY_TEMPERATURE;
    if (seed !== undefined) sampling.seed = seed + retries;
    return model.stream({ ...request, sampling }, signal);
  });
}

function whereIs({ outcome, worktree }: Attempt): string {
  if (!worktree) return "Nothing changed, so no branch is kept.";
  const { branch, folder } = worktree;
  if (outcome.status === "done") return `The work is on ${branch}, in ${folder}. To take it: git merge ${branch}`;
  return `The unfinished work is on ${branch}, in ${folder}`;
}

/** `cinch run --worktree` and `--best-of`. `perform` sends the request and shows its progress, but prints no ending. */
export async function runInWorktree(
  options: AppOptions,
  { prompt, attempts }: { prompt: string; attempts: number },
  perform: (app: App) => Promise<Outcome>,
): Promise<Outcome & { branch?: string; worktree?: string; cwd?: string }> {
  const { host, signal } = options;
  // An attempt that changes nothing must not win by default.
  const settings = attempts > 1 ? { ...options.settings, alwaysVerify: true } : options.settings;
  const { repository, head } = await openCheckout(host.cwd, host);
  const subfolder = relative(repository.root, realpathSync(host.cwd));
  const name = branchFor(prompt);
  const model = options.model ?? (await chooseModel(settings, host, signal));
  try {
    for (let number = 1; ; number++) {
      if (attempts > 1) host.notify(`Attempt ${number} of ${attempts}`);
      const branch = attempts > 1 ? `${name}-${number}` : name;
      const attempt = await attemptInWorktree(
        { ...options, settings, model: varied(model, settings, number - 1) },
        { repository, branch, start: head, prompt, subfolder },
        perform,
      );
      if (!attempt.worktree) await deleteBranch(repository, branch);
      host.notify(whereIs(attempt));
      const { outcome, worktree, cwd } = attempt;
      const worthAnother = outcome.status === "incomplete" || (outcome.status === "failed" && !isModelLost(outcome));
      if (!worthAnother || number >= attempts)
        return { ...outcome, ...(worktree && { branch, worktree: worktree.folder, cwd }) };
    }
  } finally {
    if (!options.model) await model.close?.();
  }
}
