import type { Tool } from "../core/tool.js";
import type { CommandResult, Workspace } from "../core/workspace.js";
import { commandResult, exitNote } from "./command-result.js";
import { defineTool } from "./define.js";

interface JobInput {
  id: string;
  stop?: boolean;
}

/**
 * A model polls as fast as it can, and each empty answer costs it a turn. So the wait doubles while a job is silent,
 * and the answer names it: a quiet build then looks like a stall only after a quarter of an hour.
 */
const FIRST_WAIT_S = 3;
const LONGEST_WAIT_S = 120;
const waits = new WeakMap<Workspace, Map<string, number>>();

const ENDINGS: Record<CommandResult["status"], (result: CommandResult, waited: number) => string> = {
  running: ({ output }, waited) => (output ? "Still running." : `Still running, with no new output in ${waited} s.`),
  exited: ({ exitCode }) => exitNote(exitCode),
  cancelled: () => "Stopped.",
  "timed-out": () => "Timed out and was ended.",
};

export const jobTool: Tool<JobInput> = defineTool<JobInput>({
  name: "job",
  description: "Read or stop a background job.",
  input: { type: "object", properties: { id: { type: "string" }, stop: { type: "boolean" } }, required: ["id"] },
  // The command was judged when it started.
  effects: () => [],
  title: ({ id, stop }) => (stop ? `stop ${id}` : id),
  async run({ id, stop }, { workspace, signal }) {
    const jobId = id.replace(/^(job)?[\s_#%-]*/i, "");
    const known = waits.get(workspace) ?? new Map<string, number>();
    const wait = known.get(jobId) ?? FIRST_WAIT_S;
    const result = await workspace.job(jobId, { stop, waitMs: wait * 1000, signal });
    waits.set(workspace, known.set(jobId, result.output ? FIRST_WAIT_S : Math.min(wait * 2, LONGEST_WAIT_S)));
    const command = workspace.jobs().find((job) => job.id === jobId)?.command ?? "";
    return commandResult(command, result, ENDINGS[result.status](result, wait));
  },
});
