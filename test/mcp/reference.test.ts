import { randomUUID } from "node:crypto";
import { createServer, type RequestListener } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer as everything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { call } from "../../src/testing/index.js";
import { project } from "../support/project.js";
import { extended, testServer } from "./support.js";

const program = (name: string) => createRequire(import.meta.url).resolve(`@modelcontextprotocol/${name}/dist/index.js`);

async function listen(handle: RequestListener) {
  const server = createServer(handle);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("the reference servers work side by side", async () => {
  const site = project({ "notes.txt": "Buy milk.", "other.md": "" });
  const mcpServers = {
    all: { ...testServer(), args: [program("server-everything"), "stdio"] },
    files: { ...testServer(), args: [program("server-filesystem"), site.dir] },
  };
  const script = [
    call("mcp__all__get-sum", { a: 2, b: 3 }),
    call("mcp__all__get-tiny-image"),
    call("mcp__files__read_text_file", { path: `${site.dir}/notes.txt` }),
    call("mcp__files__search_files", { path: site.dir, pattern: "*.txt" }),
    call("mcp__files__read_text_file", { path: `${site.dir}/absent.txt` }),
    "Done.",
  ];
  const model = { contextWindow: 131_072, traits: { local: true } };
  const { run, results, offered } = await extended({ mcpServers }, script, { site, model });
  await run();
  expect(results()).toMatchObject([
    { content: expect.stringContaining("is 5") },
    { images: [{ mediaType: "image/png" }] },
    { content: "Buy milk." },
    { content: join(site.dir, "notes.txt") },
    { isError: true },
  ]);
  expect(offered().find(({ name }) => name === "mcp__files__search_files")?.parameters).toHaveProperty(
    "properties.pattern",
  );
});

test.each(["directly", "through a proxy"])("a streamable HTTP server is reached %s", async (route) => {
  const { server, cleanup } = everything();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(transport);
  onTestFinished(() => cleanup(transport.sessionId));
  const seen: string[] = [];
  // As the proxy it answers for the named host itself, so nothing leaves this machine.
  const address = await listen((request, response) => {
    seen.push(`${request.method} ${request.headers.host} ${request.headers.authorization}`);
    void transport.handleRequest(request, response);
  });
  for (const name of ["http_proxy", "npm_config_http_proxy"]) vi.stubEnv(name, address);
  for (const name of ["no_proxy", "NO_PROXY", "npm_config_no_proxy"]) vi.stubEnv(name, "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const url = new URL("/mcp", route === "directly" ? address : "http://tools.invalid");
  const web = {
    url: url.href,
    headers: { Authorization: `Bearer \${TOKEN}` },
    approval: "allow" as const,
    startupTimeoutSec: 50,
  };
  const script = [call("mcp__web__echo", { message: "hello" }), "Done."];
  const { run, app, notices } = await extended({ mcpServers: { web } }, script, { env: { TOKEN: "abc" } });
  expect(await run()).toEqual(["Echo: hello"]);
  await app.close();
  expect(notices).toEqual([]);
  await vi.waitFor(() => expect(seen).toContain(`DELETE ${url.host} Bearer abc`), 20_000);
});

test.each([
  [401, /refused access \(HTTP 401\).*"headers"/],
  [404, /HTTP 404/],
])("an HTTP server that answers %i is reported", async (status, message) => {
  const url = await listen((_request, response) => response.writeHead(status).end("No."));
  const { run, notices } = await extended({ mcpServers: { web: { url, startupTimeoutSec: 50 } } });
  await run();
  expect(notices).toEqual([expect.stringMatching(message)]);
});
