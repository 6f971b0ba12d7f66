import { finalAnswer } from "../core/conversation.js";
import { isSmall } from "../core/model.js";
import type { Layer, Step } from "../core/run.js";
import type { Workspace } from "../core/workspace.js";
import type { Permissions } from "../policy/types.js";
import type { MayRead } from "./grounding/search.js";

/** A small model that is held to a schema is offered only what makes sense now. The prompt stays as it is. */
export function narrowChoices(workspace: Workspace, permissions: Permissions, mayRead: MayRead): Layer<Step> {
  return (next) => async (run) => {
    if (!isSmall(run.model) || !run.model.traits?.schemas || finalAnswer(run.log) !== undefined) return next(run);
    const { guided } = await import("./choices/guided.js");
    return next({ ...run, model: await guided(run, workspace, permissions.planning, mayRead) });
  };
}
