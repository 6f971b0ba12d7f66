import type { ToolCall } from "../../core/messages.js";
import { type Model, type Reply, withStream } from "../../core/model.js";
import type { Run } from "../../core/run.js";
import { requestWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { wholeFileOf } from "../../tools/choices.js";
import { evidence } from "../slips/evidence.js";
import { choicesNow } from "./now.js";
import { faithfulRewrite } from "./rewrite.js";
import { type Situation, situationOf } from "./situation.js";

const MISSING_FOLDER = "missing_folder";

/** The run's model for one reply: held to what makes sense now, and with its rewrites of short files put right. */
export async function guided(run: Run, workspace: Workspace, isPlanning: boolean): Promise<Model> {
  const { log } = run;
  const situation = await situationOf(run, workspace);
  const folder = situation.target?.folder;
  if (folder && log.read(evidence).lastFailed && !log.read(requestWork).notes.has(MISSING_FOLDER)) {
    const text = `The folder ${folder} does not exist. Create it with mkdir -p, then try again.`;
    log.append({ type: "note", source: MISSING_FOLDER, text });
  }
  const choices = choicesNow(log, situation, isPlanning);
  return withStream(run.model, async function* (request, signal) {
    for await (const event of run.model.stream({ ...request, choices }, signal)) {
      yield event.type === "reply" ? { ...event, reply: withFaithfulRewrites(event.reply, situation) } : event;
    }
  });
}

function withFaithfulRewrites(reply: Reply, { short, request }: Situation): Reply {
  const calls = reply.message.calls.map((call): ToolCall => {
    const file = wholeFileOf(call);
    const before = file && short.get(file.path);
    const content = before && faithfulRewrite(before, file.content, request);
    return content && content !== file?.content ? { ...call, arguments: { ...call.arguments, content } } : call;
  });
  if (calls.every((call, index) => call === reply.message.calls[index])) return reply;
  return { ...reply, message: { ...reply.message, calls }, repairs: [...(reply.repairs ?? []), "rewrite"] };
}
