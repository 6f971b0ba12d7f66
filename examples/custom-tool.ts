// A tool of your own. Its input type comes from the schema.
import { createAgent, defineTool } from "cinch-agent";
import { call } from "cinch-agent/testing";
import * as z from "zod";
import { exampleModel } from "./model.js";

const convert = defineTool({
  name: "to_fahrenheit",
  description: "Converts degrees Celsius",
  input: z.object({ celsius: z.number() }),
  run: ({ celsius }) => `${(celsius * 9) / 5 + 32} °F`,
});

const model = exampleModel([call("to_fahrenheit", { celsius: 37 }), "It is 98.6 °F."]);
const session = await createAgent({ model, soul: "Use your tool, then answer.", tools: [convert] }).open();
session.subscribe((event) => event.type === "result" && console.log(`${event.name}: ${event.content}`));
console.log((await session.send("What is 37 °C in Fahrenheit?")).status);
await session.close();
