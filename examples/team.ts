// A lead delegates to a read-only sub-agent, and both spend from one budget.
import { codingTools, createAgent } from "cinch-agent";
import { call, memoryWorkspace } from "cinch-agent/testing";
import { exampleModel } from "./model.js";

const scout = createAgent({ name: "scout", does: "finds things in the code", tools: codingTools(), readOnly: true });

const lead = createAgent({
  model: exampleModel([
    call("task", { agent: "scout", prompt: "Find the tax rate." }),
    call("grep", { pattern: "RATE" }),
    "tax.py:1 sets it to 0.19.",
    "The rate is 19% (tax.py:1).",
  ]),
  soul: "Delegate to your team, then answer.",
  workspace: memoryWorkspace({ "tax.py": "RATE = 0.19\n" }),
  team: [scout],
  budget: { maxTurns: 10, maxChildren: 2 },
});

const session = await lead.open();
session.subscribe((event) => event.type === "call" && console.log(`${event.via?.[0]?.agent ?? "lead"}: ${event.name}`));
const outcome = await session.send("What is the tax rate?");
console.log(outcome.status === "done" ? outcome.text : outcome);
await session.close();
