import type { JsonObject } from "../core/json.js";
import type { Message } from "../core/messages.js";
import type { ToolSchema } from "../core/model.js";

interface Exchange {
  request: string;
  name: string;
  arguments: JsonObject;
  result: string;
  answer: string;
}

/** The word by which a copy of the example is known. */
export const EXAMPLE_NAME = "kite";

/** Small models copy whatever an example holds, so this one names no folder, and a file that no project has. */
const EXCHANGES: Exchange[] = [
  {
    request: 'kite.toml (2 lines):\n```\nsize = 2\ncolour = "red"\n```\n\nMake the kite green in kite.toml.',
    name: "write",
    arguments: { path: "kite.toml", content: 'size = 2\ncolour = "green"\n' },
    result: "Wrote kite.toml (2 lines).",
    answer: "The kite is now green.",
  },
  {
    request: "How big is kite.toml?",
    name: "bash",
    arguments: { command: "wc -c kite.toml" },
    result: "26 kite.toml",
    answer: "It is 26 bytes.",
  },
];

/** An earlier conversation, without the parts whose tool is not on offer. */
export function workedExample(tools: readonly ToolSchema[]): Message[] {
  const possible = EXCHANGES.filter(({ name }) => tools.some((tool) => tool.name === name));
  return possible.flatMap(({ request, result, answer, ...call }, index): Message[] => [
    { role: "user", text: request },
    { role: "assistant", text: "", calls: [{ id: `example0${index}`, ...call }] },
    { role: "tool", callId: `example0${index}`, name: call.name, text: result },
    { role: "assistant", text: answer, calls: [] },
  ]);
}
