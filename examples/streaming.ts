// Prints an answer as it is written.
import { createAgent } from "cinch-agent";
import { exampleModel } from "./model.js";

const agent = createAgent({ model: exampleModel(["A cinch is a strap that holds a saddle."]), soul: "Be brief." });
const session = await agent.open();
session.subscribe((event) => {
  if (event.type === "delta" && event.channel === "text") process.stdout.write(event.text);
  if (event.type === "retry") console.log(`\n(starting again: ${event.reason})`);
});
const { usage } = await session.send("What is a cinch?");
console.log(`\n${usage.outputTokens} tokens`);
await session.close();
