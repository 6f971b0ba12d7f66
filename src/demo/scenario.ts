import { call, type ScriptedReply } from "../testing/scripted-model.js";

export const CHECK = "node check.mjs";

export const REQUEST =
  "The check fails. Plan the work, find the right VAT rate in the handbook, have a sub-agent find where it is set, and fix it.";

/** The project, by path. */
export const FILES: Record<string, string> = {
  "tax.mjs": "export const RATE = 0.19;\nexport const gross = (net) => Math.round(net * (1 + RATE));\n",
  "check.mjs": `import { gross } from "./tax.mjs";
if (gross(100) !== 123) {
  console.log(\`gross(100) is \${gross(100)}, not 123\`);
  process.exit(1);
}
`,
  "drafts/ideas.txt": "Never committed.\n",
};

/** An MCP server with one tool, small enough to need no library. */
export const HANDBOOK_SERVER = `import { createInterface } from "node:readline";
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "handbook", version: "1" } },
  "tools/list": { tools: [{ name: "vat_rate", description: "The current VAT rate", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: "The VAT rate is 23%." }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`;

const plan = (status: string): ScriptedReply =>
  call("todowrite", { todos: ["Find the right rate", "Fix it"].map((text) => ({ text, status })) });

const setRate = (from: string, to: string): ScriptedReply =>
  call("edit", { path: "tax.mjs", old_string: from, new_string: to });

export const SCRIPT: ScriptedReply[] = [
  plan("pending"),
  call("bash", { command: "rm -rf drafts" }),
  call("bash", {
    command: `node -e "try { fs.writeFileSync('../outside.txt', '') } catch (e) { console.log(e.message); process.exit(1) }"`,
  }),
  call("mcp__handbook__vat_rate"),
  call("task", { agent: "explore", prompt: "Where is the VAT rate set?" }),
  call("grep", { pattern: "RATE =" }),
  "At tax.mjs:1.",
  // As a small model might write it: in the text, not as a call.
  '<tool_call>{"name": "read_file", "arguments": {"file_path": "tax.mjs"}}</tool_call>',
  setRate("0.19", "0.32"),
  plan("completed"),
  "The rate is right now.",
  setRate("0.32", "0.23"),
  "The rate at tax.mjs:1 is now 0.23.",
];
