// A conversation: the session remembers what was said.
import { createAgent } from "cinch-agent";
import { exampleModel } from "./model.js";

const agent = createAgent({ model: exampleModel(["Noted.", "Your project is Walnut."]), soul: "Answer in one line." });
const session = await agent.open();
for (const request of ["My project is called Walnut.", "What is my project called?"]) {
  const outcome = await session.send(request);
  console.log(outcome.status === "done" ? outcome.text : outcome);
}
await session.close();
