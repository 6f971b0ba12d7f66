import type { Project } from "../code/finding/project.js";
import { requestWork } from "../core/work.js";
import type { Scope } from "./scope.js";

/** A model that answers sooner is not loading, and the work would only delay it. */
const LONG_WAIT_MS = 300;

/** Waits for the model. If that takes long, `job` is started meanwhile. Whoever needs its result later meets its failure. */
export function meanwhile<Value>(waiting: Promise<Value>, job: () => Promise<unknown>): Promise<Value> {
  const timer = setTimeout(() => job().catch(() => {}), LONG_WAIT_MS);
  return waiting.finally(() => clearTimeout(timer));
}

/** What a first command would otherwise wait for: the sandbox's proof, and a copy of the project for undo. */
export async function prepareCommands({ workspace, checkpoints, permissions, parent }: Scope): Promise<void> {
  if (parent) return;
  if (workspace.mode !== "danger-full-access") await workspace.confinement();
  if (workspace.mode !== "read-only" && !permissions.planning) await checkpoints?.prepare?.();
}

/** Reads and parses the files that the request is about, which the project then remembers. */
export async function prepareGrounding({ log }: Scope, project: Project): Promise<void> {
  const { request, lastReply } = log.read(requestWork);
  if (request && !lastReply)
    await (await import("../code/finding/find-code.js")).findCode(project, { request: request.text });
}
