import type { OpenProject } from "../code/finding/project.js";
import type { Model, ToolMode } from "../core/model.js";
import type { Check } from "../core/outcome.js";
import type { Layer, Run, Step } from "../core/run.js";
import { requestWork } from "../core/work.js";
import type { Workspace } from "../core/workspace.js";
import { profileOf } from "../models/profiles.js";
import { gistOf } from "../tools/test-output.js";
import { describeAttempt, firstFailure } from "./gate.js";
import { type Completion, runsCommand } from "./verifiers.js";

export interface Tries {
  completion: Completion;
  workspace: Workspace;
  /** Missing where the model is shown no code unasked. */
  openProject: OpenProject | undefined;
  /** Puts back what the request has changed. `kept` lists what the user has changed since, which stays. */
  takeBack(): Promise<{ restored: string[]; kept: string[] }>;
  toolMode: ToolMode;
}

const LONGEST_GIST = 450;

/** Nothing, unless the profile asks for tries from clean, a command judges them, and they can be taken back. */
export function triesOf(
  model: Model,
  { completion, takeBack, ...rest }: Omit<Tries, "completion" | "takeBack"> & Partial<Tries>,
): Tries | undefined {
  const isJudged = [completion?.verify ?? []].flat().some(runsCommand);
  return completion && takeBack && isJudged && profileOf(model).retryFromClean
    ? { completion, takeBack, ...rest }
    : undefined;
}

/** Runs the check before the first reply, since a failure says where the work is. */
export function checkFirst(tries: Tries): Layer<Step> {
  return (next) => async (run) => {
    const { lastReply, checkBefore } = run.log.read(requestWork);
    const failed = !lastReply && !checkBefore && (await checkCleanFiles(run, tries, false));
    if (failed) run.log.append({ type: "note", source: "check", text: describeFailure(failed) });
    return next(run);
  };
}

/** A check that is only run after changes is left out, unless there have been some. */
export function checkCleanFiles(run: Run, tries: Tries, mayHaveChanged: boolean): Promise<Check | undefined> {
  const commands = [tries.completion.verify].flat().filter(runsCommand);
  return firstFailure(run, commands, { ...describeAttempt(run, "", tries.workspace), mayHaveChanged }, true);
}

export function describeFailure({ name, output }: Check): string {
  return `\`${name}\` fails:\n${gistOf(output, LONGEST_GIST)}`;
}

/** Stands in for the gate. A try that fails the check is taken back, and the next starts from clean files. */
export function retryFromClean(tries: Tries): Layer<Step> {
  return (next) => {
    let step: Promise<Step> | undefined;
    return async (run) => {
      step ??= import("./tries/step.js").then(({ tryingStep }) => tryingStep(tries, next));
      return (await step)(run);
    };
  };
}
