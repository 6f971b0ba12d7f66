import type { ToolCall } from "../../core/messages.js";
import { type Model, type Reply, withStream } from "../../core/model.js";
import type { Run } from "../../core/run.js";
import { requestWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { wholeFileOf } from "../../tools/choices.js";
import { choicesNow, type ShortFiles, shortFiles } from "./now.js";
import { faithfulRewrite } from "./rewrite.js";

/** The run's model for one reply: held to what makes sense now, and with its rewrites of short files put right. */
export async function guided(run: Run, workspace: Workspace, isPlanning: boolean): Promise<Model> {
  const short = await shortFiles(run, workspace);
  const choices = await choicesNow(run, workspace, short, isPlanning);
  const asked = run.log.read(requestWork).request?.text ?? "";
  return withStream(run.model, async function* (request, signal) {
    for await (const event of run.model.stream({ ...request, choices }, signal)) {
      yield event.type === "reply" ? { ...event, reply: withFaithfulRewrites(event.reply, short, asked) } : event;
    }
  });
}

function withFaithfulRewrites(reply: Reply, short: ShortFiles, request: string): Reply {
  const calls = reply.message.calls.map((call): ToolCall => {
    const file = wholeFileOf(call);
    const before = file && short.get(file.path);
    const content = before && faithfulRewrite(before, file.content, request);
    return content && content !== file?.content ? { ...call, arguments: { ...call.arguments, content } } : call;
  });
  if (calls.every((call, index) => call === reply.message.calls[index])) return reply;
  return { ...reply, message: { ...reply.message, calls }, repairs: [...(reply.repairs ?? []), "rewrite"] };
}
