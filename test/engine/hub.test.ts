import { readdirSync, readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { download, type Hub, listFiles } from "../../src/engine/hub.js";
import { folderWith, sendFile, serve, sha256 } from "./support.js";

const content = Buffer.from(Array.from({ length: 5000 }, (_, at) => at % 251));
const file = { path: "a b.gguf", size: content.length, digest: sha256(content), algorithm: "sha256" as const };

async function setUp(listener: RequestListener, more: Partial<Hub> = {}) {
  const { url, requests } = await serve(listener);
  const folder = folderWith();
  const hub = { endpoint: `${url}/`, patience: { silenceMs: 30_000, pauseMs: 1 }, ...more };
  const target = join(folder, "model.gguf");
  const run = (options = {}) => download(hub, { repository: "o/r", revision: "main", file, target, ...options });
  return { hub, run, requests, folder, saved: () => readFileSync(target) };
}

test("goes on from where a broken connection left off", async () => {
  let cut = () => {};
  const { run, requests, saved, folder } = await setUp((request, response) => {
    if (request.headers.range) return sendFile(request, response, content);
    cut = () => void response.destroy();
    response.write(content.subarray(0, 1000));
  });
  await run({ onProgress: (size: number) => size === 1000 && cut() });
  expect(requests.map(({ url, headers }) => [url, headers.range])).toEqual([
    ["/o/r/resolve/main/a%20b.gguf", undefined],
    ["/o/r/resolve/main/a%20b.gguf", "bytes=1000-"],
  ]);
  expect([saved(), readdirSync(folder)]).toEqual([content, ["model.gguf"]]);
});

test.each([true, false])(
  "a later run finishes a cancelled download (the server honours ranges: %s)",
  async (ranges) => {
    const stop = new AbortController();
    const { run, requests, saved } = await setUp((request, response) => {
      if (!stop.signal.aborted) return response.write(content.subarray(0, 700));
      return ranges ? sendFile(request, response, content) : response.end(content);
    });
    await expect(run({ signal: stop.signal, onProgress: () => stop.abort(new Error("stop")) })).rejects.toThrow("stop");
    await run();
    expect([saved(), requests[1]?.headers.range]).toEqual([content, "bytes=700-"]);
  },
);

test.each([
  ["altered", Buffer.alloc(content.length)],
  ["too long", Buffer.concat([content, content])],
  ["a web page", Buffer.from("<html>Sign in</html>")],
])("a file that is %s is deleted", async (_, served) => {
  const { run, folder } = await setUp((_request, response) => response.end(served));
  await expect(run()).rejects.toThrow(/failed its checksum/);
  expect(readdirSync(folder)).toEqual([]);
});

test("gives up on a server that stays silent, or busy", async () => {
  const silent = await setUp(() => {}, { patience: { silenceMs: 20, pauseMs: 1 } });
  await expect(silent.run()).rejects.toThrow(/stopped sending/);
  const busy = await setUp((_, response) => response.writeHead(503).end());
  await expect(busy.run()).rejects.toThrow(/HTTP 503/);
  expect(busy.requests).toHaveLength(4);
});

test("the token goes to the hub, and not to where it redirects", async () => {
  const storage = await serve((request, response) => sendFile(request, response, content));
  const { run, requests, saved } = await setUp(
    (_, response) => response.writeHead(302, { location: storage.url }).end(),
    { token: "hf_secret" },
  );
  await run();
  expect([requests[0]?.headers.authorization, storage.requests[0]?.headers.authorization]).toEqual([
    "Bearer hf_secret",
    undefined,
  ]);
  expect(saved()).toEqual(content);
});

test("a listing that is not one is an error", async () => {
  const { hub } = await setUp((_, response) => response.end("<html>"));
  await expect(listFiles(hub, "o/r")).rejects.toMatchObject({ code: "bad_response" });
});
