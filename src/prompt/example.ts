import type { Message } from "../core/messages.js";
import type { ToolSchema } from "../core/model.js";

const CALL = { id: "example01", name: "bash", arguments: { command: "echo ready" } };

/** Small models copy whatever an example holds, so it names no folder. It is left out when its tool is not on offer. */
export function workedExample(tools: readonly ToolSchema[]): Message[] {
  if (!tools.some(({ name }) => name === CALL.name)) return [];
  return [
    { role: "user", text: "Check that the shell works." },
    { role: "assistant", text: "", calls: [CALL] },
    { role: "tool", callId: CALL.id, name: CALL.name, text: "ready" },
    { role: "assistant", text: "It works: it printed ready.", calls: [] },
  ];
}
