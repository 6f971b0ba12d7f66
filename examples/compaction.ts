// A long session in a small budget: old turns become a summary, and the first request stays word for word.
import { createAgent } from "cinch-agent";
import { exampleModel } from "./model.js";

const story = (chapter: number): string =>
  Array.from({ length: 30 }, (_, n) => `Mile ${chapter * 30 + n} went by.`).join(" ");
const model = exampleModel(({ messages }, index) =>
  messages.at(-1)?.text.includes("Summarise") ? "They walked." : story(index),
);

const agent = createAgent({ model, soul: "You tell stories.", compaction: { budget: 800, threshold: 0.8 } });
const session = await agent.open();
session.subscribe((event) => {
  if (event.type === "compaction")
    console.log(`${event.strategy}: ${event.tokensBefore} -> ${event.tokensAfter} tokens`);
});
for (let chapter = 1; chapter <= 8; chapter++) await session.send(`Tell chapter ${chapter} of a long walk.`);
await session.close();
