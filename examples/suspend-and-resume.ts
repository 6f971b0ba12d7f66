// A question suspends the run. Any later process that has the store can answer it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codingTools, createAgent, fileStore } from "cinch-agent";
import { call } from "cinch-agent/testing";
import { exampleModel } from "./model.js";

const folder = mkdtempSync(join(tmpdir(), "cinch-example-"));
const model = exampleModel([call("question", { question: "Which country?" }), "Portugal's standard rate is 23%."]);
const agent = createAgent({ model, tools: codingTools({ only: ["question"] }), store: fileStore(folder) });

const first = await agent.open();
console.log((await first.send("Ask me for a country, then give its VAT rate.")).status);
await first.close();

const later = await agent.open(first.id);
for (const ask of later.asks) {
  const outcome = await later.answer(ask.id, "Portugal");
  console.log(ask.question, outcome.status === "done" ? outcome.text : outcome);
}
await later.close();
rmSync(folder, { recursive: true });
