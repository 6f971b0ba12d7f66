import { conversation } from "../../core/conversation.js";
import type { ToolCall } from "../../core/messages.js";
import { type Model, type Reply, withStream } from "../../core/model.js";
import type { Run } from "../../core/run.js";
import type { Workspace } from "../../core/workspace.js";
import { commandOf, fileChosenBy, offersEdit } from "../../tools/choices.js";
import type { Asking } from "../drafts/ask.js";
import { type Drafted, draftChange } from "../drafts/change.js";
import { doubtAbout } from "../drafts/doubts.js";
import { faithfulRewrite } from "../drafts/mend.js";
import { LONGEST_PASSAGE } from "../drafts/passage.js";
import type { MayRead } from "../grounding/search.js";
import { choicesNow } from "./now.js";
import { pointToAnswer } from "./pointer.js";
import { type Situation, situationOf } from "./situation.js";

/** The run's model for one reply: held to what makes sense now, and with the change that it chooses worked out. */
export async function guided(run: Run, workspace: Workspace, isPlanning: boolean, mayRead: MayRead): Promise<Model> {
  const { log, model } = run;
  const situation = await situationOf(log, { workspace, mayRead, signal: run.signal });
  pointToAnswer(log, situation);
  const choices = choicesNow(log, situation, isPlanning);
  const canEdit = offersEdit(log.read(conversation).prompt.tools);

  async function completed(call: ToolCall, asking: Asking): Promise<Drafted | undefined> {
    const { intent, texts, renaming, failure } = situation;
    const { path = "", content } = fileChosenBy(call) ?? {};
    const before = texts.get(path);
    if (!before) return withFolder(call, situation, workspace);
    const job = { path, before, intent, failure, renaming };
    if (content === undefined) return draftChange(job, asking);
    // A whole file can still arrive where the schema has to allow new ones.
    const after = before.length > LONGEST_PASSAGE ? content : faithfulRewrite(before, content, intent);
    if (await doubtAbout({ ...job, after })) return canEdit ? draftChange(job, asking) : undefined;
    return after === content
      ? undefined
      : { calls: [{ ...call, arguments: { path, content: after } }], repair: "rewrite" };
  }

  return withStream(model, async function* (request, signal) {
    for await (const event of model.stream({ ...request, choices }, signal)) {
      const [call, another] = event.type === "reply" && !event.reply.slip ? event.reply.message.calls : [];
      const drafted = call && !another ? await completed(call, { model, conversation: request, signal }) : undefined;
      yield drafted && event.type === "reply" ? { ...event, reply: revised(event.reply, drafted) } : event;
    }
  });
}

function revised(reply: Reply, drafted: Drafted): Reply {
  if ("slip" in drafted) return { ...reply, message: { ...reply.message, calls: [] }, slip: drafted.slip };
  const message = { ...reply.message, calls: drafted.calls };
  return { ...reply, message, ...(drafted.repair && { repairs: [...(reply.repairs ?? []), drafted.repair] }) };
}

/** A small model moves files into a folder that it has not made, and gives up at the error. */
async function withFolder(
  call: ToolCall,
  { missingFolder }: Situation,
  workspace: Workspace,
): Promise<Drafted | undefined> {
  const command = commandOf(call);
  if (!missingFolder || !/^\w[\w./-]*$/.test(missingFolder) || !command?.includes(missingFolder)) return undefined;
  if (/\bmkdir\b/.test(command) || !/^(?:mv|cp|touch) |>/.test(command)) return undefined;
  // A folder that is renamed or copied would end up inside the new one.
  const source = /^(?:mv|cp)(?: -\S+)* ["']?([^\s"']+)/.exec(command)?.[1];
  if (source && (await workspace.stat(source).catch(() => undefined))?.kind === "folder") return undefined;
  const withMkdir = { ...call.arguments, command: `mkdir -p ${missingFolder} && ${command}` };
  return { calls: [{ ...call, arguments: withMkdir }], repair: "missing_folder" };
}
