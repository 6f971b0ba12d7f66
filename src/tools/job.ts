import type { Tool } from "../core/tool.js";
import type { CommandResult } from "../core/workspace.js";
import { commandResult, exitNote } from "./command-result.js";
import { defineTool } from "./define.js";

interface JobInput {
  id: string;
  stop?: boolean;
}

/** A model polls as fast as it can, and each empty answer would cost it a turn. */
const WAIT_FOR_NEWS_MS = 3000;

const ENDINGS: Record<CommandResult["status"], (result: CommandResult) => string> = {
  running: ({ output }) => (output ? "Still running." : "Still running, with no new output."),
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
    const result = await workspace.job(jobId, { stop, waitMs: WAIT_FOR_NEWS_MS, signal });
    const command = workspace.jobs().find((job) => job.id === jobId)?.command ?? "";
    return commandResult(command, result, ENDINGS[result.status](result));
  },
});
