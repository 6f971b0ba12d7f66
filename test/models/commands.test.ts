import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { deadAddress, ndjson, serve, shown } from "./wire.js";

const saying = (message: object) => ndjson({ message, done: true, eval_count: 40, eval_duration: 2e9 });
const INSTALLED = {
  "/api/tags": { models: [{ name: "qwen3:8b", size: 5.2e9 }] },
  "/api/show": shown(["completion", "tools", "thinking"]),
};
const cinch = (args: string[], { url }: { url: string }) => project().cinch(args, { env: { OLLAMA_HOST: url } });

test("models lists size, window and abilities", async () => {
  const { code, stdout } = await cinch(["models"], await serve(INSTALLED));
  expect(stdout).toMatch(/^qwen3:8b +ollama +5\.2 GB +32768 +tools, thinking$/m);
  expect(code).toBe(0);
});

test.each(["models", "doctor", "pull qwen3"])(
  "%s names the address of a server that is down, and the fix",
  async (command) => {
    const url = await deadAddress();
    const { code, stdout, stderr } = await cinch(command.split(" "), { url });
    expect(stdout + stderr).toMatch(new RegExp(`${url}[^]*ollama serve`));
    expect(code).toBe(1);
  },
);

test("pull goes on after a broken stream", async () => {
  const layer = { status: "pulling", digest: "a", total: 2e6 };
  const server = await serve({
    "/api/pull": [ndjson({ ...layer, completed: 1e6 }), ndjson({ ...layer, completed: 2e6 }, { status: "success" })],
  });
  const { code, stderr } = await cinch(["pull", "qwen3"], server);
  expect([code, server.requests.length]).toEqual([0, 2]);
  expect(stderr).toContain("qwen3 is ready");
});

test("pull reports an unknown name at once", async () => {
  const server = await serve({
    "/api/pull": ndjson({ status: "pulling manifest" }, { error: "pull model manifest: file does not exist" }),
  });
  const { code, stderr } = await cinch(["pull", "qwen33"], server);
  expect([code, server.requests.length]).toEqual([1, 1]);
  expect(stderr).toContain("Check the name");
});

test("doctor passes a sound set-up", async () => {
  const call = saying({ tool_calls: [{ function: { name: "weather", arguments: { city: "Oslo" } } }] });
  const server = await serve({
    ...INSTALLED,
    "/api/chat": [saying({ content: "1, 2" }), call],
    "/api/ps": { models: [{ name: "qwen3:8b", context_length: 32_768 }] },
  });
  const { code, stdout } = await cinch(["doctor", "--sandbox", "danger-full-access"], server);
  expect(stdout).toMatch(/ok +speed +20 tokens a second.*\nok +window +32768 tokens loaded\nok +tool call/);
  expect(code).toBe(0);
});

test("doctor fails a window that is smaller than it seems, and a model that makes no call", async () => {
  const server = await serve({
    ...INSTALLED,
    "/api/chat": saying({ content: "Sunny." }),
    "/api/ps": { models: [{ name: "qwen3:8b", context_length: 4096 }] },
  });
  const { code, stdout } = await cinch(["doctor", "--sandbox", "danger-full-access"], server);
  expect(stdout).toMatch(/fail +window .*\n +Fix: Pass --context 4096.\nfail +tool call .*Sunny.\n +Fix: /);
  expect(code).toBe(1);
});

test("a proxy from the environment is used, except for this machine", async () => {
  const [proxy, local] = [await serve(INSTALLED), await serve(INSTALLED)];
  for (const OLLAMA_HOST of ["http://box.invalid", local.url])
    await project().cinch(["models"], { env: { OLLAMA_HOST, HTTP_PROXY: proxy.url } });
  expect(proxy.requests.map(({ url }) => url)).toEqual(["http://box.invalid/api/tags", "http://box.invalid/api/show"]);
  expect(local.requests).toHaveLength(2);
});
