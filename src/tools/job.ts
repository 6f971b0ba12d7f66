import type { Tool } from "../core/tool.js";
import type { CommandResult } from "../core/workspace.js";
import { commandResult, exitNote } from "./command-result.js";
import { defineTool } from "./define.js";

interface JobInput {
  id: string;
  stop?: boolean;
}

const ENDINGS: Record<CommandResult["status"], (result: CommandResult) => string> = {
  running: ({ output }) => (output ? "Still running." : "Still running, with no new output."),
  exited: ({ exitCode }) => exitNote(exitCode),
  cancelled: () => "Stopped.",
  "timed-out": () => "Timed out and was ended.",
};

export const jobTool: Tool<JobInput> = defineTool<JobInput>({
  name: "job",
  description: "Get a background job's new output, or stop it.",
  input: { type: "object", properties: { id: { type: "string" }, stop: { type: "boolean" } }, required: ["id"] },
  // The command was judged when it started.
  effects: () => [],
  title: ({ id, stop }) => (stop ? `stop ${id}` : id),
  async run({ id, stop }, { workspace }) {
    const jobId = id.replace(/^(job)?[\s_#%-]*/i, "");
    const result = await workspace.job(jobId, { stop });
    const command = workspace.jobs().find((job) => job.id === jobId)?.command ?? "";
    return commandResult(command, result, ENDINGS[result.status](result));
  },
});
