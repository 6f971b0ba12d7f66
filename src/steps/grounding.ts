import { isSmall } from "../core/model.js";
import type { Layer, Run, Step } from "../core/run.js";
import { requestWork, sessionWork } from "../core/work.js";
import type { Workspace } from "../core/workspace.js";
import { mentionedPaths } from "../tools/files/named-paths.js";
import type { AttachOptions } from "./grounding/named-files.js";
import { outline } from "./grounding/outline.js";
import type { MayRead } from "./grounding/search.js";

const OUTLINE = "outline";
export const NAMED_FILES = "files";

/** Shows the model the project before it can invent one: an outline once, and the files that each request names. */
export function ground(workspace: Workspace, mayRead: MayRead = async () => true): Layer<Step> {
  return (next) => async (run) => {
    if (!run.log.read(requestWork).lastReply) await addNotes(run, workspace, mayRead);
    return next(run);
  };
}

/** Each note is a single entry that is added only if the log lacks it, so a crash neither loses nor doubles one. */
async function addNotes({ log, model, signal }: Run, workspace: Workspace, mayRead: MayRead): Promise<void> {
  const { request, notes } = log.read(requestWork);
  const session = log.read(sessionWork);
  if (!request) return;
  if (!session.notes.has(OUTLINE)) {
    const text = await outline(workspace);
    if (text) log.append({ type: "note", source: OUTLINE, text, lead: true });
  }
  const mentions = mentionedPaths(request.text);
  if (notes.has(NAMED_FILES) || (mentions.length === 0 && !isSmall(model))) return;
  const options: AttachOptions = {
    workspace,
    mayRead,
    signal,
    contextWindow: model.contextWindow,
    vision: model.traits?.vision === true,
    // A small model copies line numbers into what it writes.
    bare: isSmall(model),
    seen: (path) => session.seen.get(path),
  };
  const attached = isSmall(model)
    ? await (await import("./grounding/for-small-model.js")).attachSubject(request.text, mentions, options)
    : await (await import("./grounding/named-files.js")).attachFiles(mentions, options);
  if (attached) log.append({ type: "note", source: NAMED_FILES, lead: true, ...attached });
}
