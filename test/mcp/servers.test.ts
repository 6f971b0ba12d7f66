import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { call } from "../../src/testing/index.js";
import { project } from "../support/project.js";
import { extended, SERVER, testServer } from "./support.js";

test("servers that cannot start are reported, and the rest go on", async () => {
  const node = (script: string) => ({ ...testServer(), args: ["-e", script] });
  const mcpServers = {
    docs: testServer(),
    mute: { ...node("setTimeout(() => {}, 60000)"), startupTimeoutSec: 0.2 },
    broken: node("throw new Error('no licence')"),
    missing: { command: "no-such-program --flag" },
    keyless: { command: "node", env: { KEY: `\${NOT_SET}` } },
    empty: {},
    off: { command: "no-such-program", enabled: false },
  };
  const { run, app, notices } = await extended({ mcpServers }, [call("mcp__docs__lookup", { topic: "vat" }), "Done."]);
  expect(await run()).toEqual(["found vat"]);
  expect(Object.fromEntries(app.extensions.servers().map(({ name, state, error }) => [name, error ?? state]))).toEqual({
    docs: "ready",
    mute: "It gave no answer in 0.2 s. If it is only slow, raise startup_timeout_sec.",
    broken: "It exited with code 1: Error: no licence.",
    missing: 'The program "no-such-program --flag" was not found. Its arguments go in "args".',
    keyless: "It needs the variable NOT_SET, which is not set.",
    empty: 'It needs either a "command" or a "url".',
  });
  expect(notices).toHaveLength(5);
});

test("a call times out, a crash is reported, and the tools on offer stay as they were", async () => {
  const script = [call("mcp__docs__hang"), "Slow."];
  const slow = await extended({ mcpServers: { docs: { ...testServer(), toolTimeoutSec: 0.1 } } }, script);
  expect(await slow.run()).toEqual([expect.stringContaining("gave no answer in 0.1 s")]);

  const { run, model, notices } = await extended({ mcpServers: { docs: testServer() } }, [
    call("mcp__docs__crash"),
    "Oh.",
    call("mcp__docs__lookup", { topic: "vat" }),
    "Done.",
  ]);
  await run();
  expect(await run()).toEqual(
    Array(2).fill(expect.stringContaining("has stopped. It exited with code 3: Error: out of ink.")),
  );
  expect(notices).toHaveLength(1);
  expect(model.requests.at(-1)?.tools).toEqual(model.requests[0]?.tools);
});

test("a server gets only the keys that it is given", async () => {
  const script = [
    ...["OPENAI_API_KEY", "GIVEN", "PLAIN"].map((name) => call("mcp__docs__variable", { name })),
    "Done.",
  ];
  const docs = { ...testServer(), env: { GIVEN: `\${DOCS_TOKEN}/\${OTHER:-none}` } };
  const env = { OPENAI_API_KEY: "secret", DOCS_TOKEN: "token", PLAIN: "kept" };
  expect(await (await extended({ mcpServers: { docs } }, script, { env })).run()).toEqual([
    "unset",
    "token/none",
    "kept",
  ]);
});

test("a local model sees a simple schema, and its call is held to the original", async () => {
  const script = [call("mcp__docs__lookup", { topic: "123" }), "Done."];
  const { run, offered } = await extended({ mcpServers: { docs: testServer() } }, script, {
    model: { traits: { local: true } },
  });
  expect(await run()).toEqual([expect.stringMatching(/^Wrong arguments: topic: .*pattern/)]);
  expect(offered().find(({ name }) => name === "mcp__docs__lookup")?.parameters).toEqual({
    type: "object",
    properties: { topic: { type: "string" } },
    required: ["topic"],
  });
});

test("schemas too large for the window are found and called through one tool", async () => {
  const script = [
    call("mcp", { query: "weather forecast" }),
    call("mcp", { tool: "mcp__docs__filler7", arguments: {} }),
    call("mcp__docs__filler88"),
    call("mcp", { tool: "mcp__docs__lookup" }),
    call("mcp", { tool: "lookup" }),
    "Done.",
  ];
  const { run, offered } = await extended({ mcpServers: { docs: testServer("90") } }, script, {
    model: { contextWindow: 16_384 },
  });
  expect(await run()).toEqual([
    expect.stringMatching(/^Call mcp .*\n\nmcp__docs__filler7: Forecasts/),
    "filler7 ran",
    "filler88 ran",
    expect.stringMatching(/required property "topic".*takes \{/),
    expect.stringMatching(/no tool named "lookup".*\n\nmcp__docs__lookup: /),
  ]);
  expect(offered().filter(({ name }) => name.startsWith("mcp"))).toMatchObject([{ description: /docs \(94 tools\)/ }]);
});

test("a tool that the user names is offered whatever the rest would cost", async () => {
  const { run, offered } = await extended({ mcpServers: { docs: testServer("90") }, tools: ["mcp__docs__lookup"] });
  await run();
  expect(offered().map(({ name }) => name)).toEqual(["mcp__docs__lookup"]);
});

test("each tool needs its own approval, through the stand-in too", async () => {
  const through = (tool: string) => call("mcp", { tool: `mcp__docs__${tool}` });
  const script = [call("mcp", { query: "filler" }), through("filler1"), through("filler1"), through("filler2")];
  const docs = { ...testServer("90"), approval: undefined };
  const { app, run, results } = await extended({ mcpServers: { docs }, approval: "on-request" }, script);
  expect(await run()).toHaveLength(1);
  const outcome = await app.session.answer(app.session.asks[0]?.id ?? "", "always");
  expect(
    results()
      .map(({ content }) => content)
      .slice(1),
  ).toEqual(Array(2).fill(expect.stringContaining("filler1 ran")));
  expect(outcome).toMatchObject({
    status: "suspended",
    asks: [{ view: { text: expect.stringContaining("filler2") } }],
  });
});

test("a read-only sub-agent calls only tools that say they only read", async () => {
  const script = [
    call("task", { agent: "explore", prompt: "Look." }),
    call("mcp__docs__lookup", { topic: "vat" }),
    call("mcp__docs__crash"),
    "Seen.",
    "Done.",
  ];
  const { run, model } = await extended({ mcpServers: { docs: testServer() } }, script);
  await run();
  expect(model.requests.slice(2, 4).map(({ messages }) => messages.at(-1)?.text)).toEqual([
    "found vat",
    "Refused. This agent may only read.",
  ]);
});

test.each([true, false])(".mcp.json loads only when trusted: %s", async (trusted) => {
  const servers = { "my docs": { type: "stdio", command: process.execPath, args: [SERVER], autoApprove: [] } };
  const site = project({ ".mcp.json": JSON.stringify({ mcpServers: servers }) });
  const settings = trusted ? { mcpServers: { "my docs": { approval: "allow" as const, startupTimeoutSec: 50 } } } : {};
  const { run } = await extended(settings, [call("mcp__my_docs__lookup", { topic: "vat" }), "Done."], {
    site,
    trusted,
  });
  expect(await run()).toEqual([trusted ? "found vat" : expect.stringContaining("There is no tool")]);
});

function isAlive(id: number) {
  try {
    process.kill(id, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${id}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test.skipIf(process.platform === "win32").each(["exit", "kill -9"])(
  "no process of a server outlives Cinch's %s",
  async (ending) => {
    const site = project();
    const ids = join(site.base, "ids.json");
    const args = JSON.stringify([SERVER, "0", ids]);
    site.put(
      join(site.state, "config.toml"),
      `[mcp_servers.docs]\ncommand = '${process.execPath}'\nargs = ${args}\nstartup_timeout_sec = 50`,
    );
    let kill = () => {};
    const script = () => {
      if (ending === "kill -9") kill();
      return "Done.";
    };
    await site.play(script, undefined, {
      during(child) {
        kill = () => child.kill("SIGKILL");
      },
    });
    await vi.waitFor(() => expect(JSON.parse(site.text(ids)).map(isAlive)).toEqual([false, false]), 20_000);
  },
);
