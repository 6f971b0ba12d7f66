import { expect, onTestFinished, test } from "vitest";
import { createAgent, mcpTools, skillTools, type Tool } from "../../src/index.js";
import { call, scriptedModel } from "../../src/testing/index.js";
import { project } from "../support/project.js";
import { testServer } from "./support.js";

async function resultOf(tools: Tool[], made: ReturnType<typeof call>) {
  const model = scriptedModel([made, "Done."]);
  const session = await createAgent({ model, tools }).open();
  onTestFinished(() => session.close());
  await session.send("Go.");
  return model.requests[1]?.messages.at(-1)?.text;
}

test("a program has an MCP server's tools, and its settings stay as they were written", async () => {
  const env = { GIVEN: ["$", "{HOME}"].join("") };
  const docs = await mcpTools({ name: "docs", ...testServer(), approval: undefined, env });
  onTestFinished(() => docs.close());
  expect(await resultOf(docs.tools, call("mcp__docs__variable", { name: "GIVEN" }))).toBe(env.GIVEN);
});

test("a server that cannot start is an error", async () => {
  await expect(mcpTools({ name: "docs", command: "no-such-program" })).rejects.toThrow(
    /"docs" did not start.*not found/,
  );
});

test("a server is not found, also where the PATH leads to something that may not be run", async () => {
  const env = { PATH: project({ server: "" }).dir };
  await expect(mcpTools({ name: "docs", command: "server", env })).rejects.toThrow('"server" was not found');
});

test("a program has the skills of the folders that it names", async () => {
  const { dir } = project({ "skills/cut/SKILL.md": "---\ndescription: Cut a release\n---\nTag it.\n" });
  const { tools } = await skillTools({ folders: [`${dir}/skills`, `${dir}/missing`] });
  expect(await resultOf(tools, call("skill", { name: "cut" }))).toBe("Tag it.");
});
