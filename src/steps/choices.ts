import { finalAnswer } from "../core/conversation.js";
import { isSmall, withStream } from "../core/model.js";
import type { Layer, Step } from "../core/run.js";
import type { Workspace } from "../core/workspace.js";
import type { Permissions } from "../policy/types.js";

/** A small model that is held to a schema is offered only what makes sense now. The prompt stays as it is. */
export function narrowChoices(workspace: Workspace, permissions: Permissions): Layer<Step> {
  return (next) => async (run) => {
    const { model, log } = run;
    if (!isSmall(model) || !model.traits?.schemas || finalAnswer(log) !== undefined) return next(run);
    const { choicesNow } = await import("./choices/now.js");
    const choices = await choicesNow(run, workspace, permissions.planning);
    return next({
      ...run,
      model: withStream(model, (request, signal) => model.stream({ ...request, choices }, signal)),
    });
  };
}
