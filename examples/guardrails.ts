// A guardrail judges each call by its effects. The model is told why, and the run goes on.
import { codingTools, createAgent, type Guardrail } from "cinch-agent";
import { call, memoryWorkspace } from "cinch-agent/testing";
import { exampleModel } from "./model.js";

const onlyDocs: Guardrail = ({ effects }) =>
  effects.some((effect) => effect.kind === "write" && !effect.path.endsWith(".md"))
    ? "Only Markdown files may change."
    : "allow";

const model = exampleModel([call("write", { path: "notes.txt", content: "hi" }), "I may only change Markdown files."]);
const tools = codingTools({ only: ["read", "write"] });
const session = await createAgent({ model, tools, workspace: memoryWorkspace(), guardrails: [onlyDocs] }).open();
session.subscribe((event) => event.type === "result" && console.log(event.content));
await session.send("Please try putting a greeting in a text file.");
await session.close();
