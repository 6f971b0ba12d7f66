import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { isSameHost, mayConnect } from "../../src/tools/web/addresses.js";
import { toMarkdown } from "../../src/tools/web/markdown.js";
import { fetchPage } from "../../src/tools/web/page.js";
import { webfetchTool } from "../../src/tools/webfetch.js";
import { toolBench } from "./tool-bench.js";

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const fetched = (url) => toolBench().call("webfetch", { url });
const page = (type, body) => serve((_, response) => response.setHeader("content-type", type).end(body));

test("gives a page as Markdown", async () => {
  const html = `<!DOCTYPE html><html><head><title>t</title></head><body><nav>Menu</nav><h1>Café</h1><script>x()</script>
    <p>See <a href="/docs">docs</a>.</p><table><tr><th>a</th></tr><tr><td>1</td></tr></table></body></html>`;
  const { content } = await fetched(await page("text/html; charset=utf-8", html));
  expect(content).toMatch(/^# Café\n\nSee \[docs\]\(\/docs\)\.\n\n\| a +\|/);
});

test("a page that would take minutes to convert gives its bare text", () => {
  expect(toMarkdown(`${"<div>".repeat(50_000)}deep`, 50)).toBe("deep");
});

test("gives other text as it is, and refuses the rest", async () => {
  expect((await fetched(await page("application/json", '{"a":"<b>"}'))).content).toBe('{"a":"<b>"}');
  expect((await fetched(await page("application/zip", "PK"))).content).toMatch(/application\/zip, not text/);
  expect((await fetched(await serve((_, response) => response.writeHead(404).end()))).content).toMatch(/status 404/);
  expect((await fetched("ftp://example.invalid/a")).content).toMatch(/not an http/);
});

test("declares the host that it contacts", () => {
  const hosts = ["https://a.example@B.example:8443/x", "docs.example/page"].map((url) =>
    webfetchTool().effects({ url }),
  );
  expect(hosts).toEqual([[{ kind: "net", host: "b.example:8443" }], [{ kind: "net", host: "docs.example" }]]);
});

test("follows a redirect on the same host only", async () => {
  let visits = 0;
  const other = await serve((_, response) => response.end(`${++visits}`));
  const targets = { "/near": "/end", "/far": `${other}/x`, "/loop": "/loop" };
  const url = await serve(({ url: path }, response) =>
    targets[path] ? response.writeHead(302, { location: targets[path] }).end() : response.end("arrived"),
  );
  expect((await fetched(`${url}/near`)).content).toBe("arrived");
  expect((await fetched(`${url}/loop`)).content).toMatch(/more than 5 times/);
  expect([(await fetched(`${url}/far`)).content, visits]).toEqual([expect.stringContaining(`${other}/x`), 0]);
});

test("stops reading a page that never ends", async () => {
  const url = await serve((_, response) => {
    const pour = () => response.write("x".repeat(100_000));
    response.on("drain", pour);
    pour();
  });
  expect((await fetched(url)).content.slice(2_000_000)).toBe("\n[… only the first 2 MB were fetched]");
});

test("gives up on a page that stalls", async () => {
  const url = new URL(await serve((_, response) => response.write("x")));
  const { content } = await fetchPage(url, { signal: new AbortController().signal, timeoutMs: 50 });
  expect(content).toMatch(/within 0.05 s/);
});

test("a public name may not lead to a private address", () => {
  const closed = ["127.0.0.1", "10.1.2.3", "172.31.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"];
  const closed6 = ["::1", "::", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"];
  expect([...closed, ...closed6].filter((address) => mayConnect("docs.example", address))).toEqual([]);
  const open = ["203.0.113.9", "172.32.0.1", "2001:db8::1", "64:ff9b::cb00:7109"];
  expect(open.filter((address) => mayConnect("docs.example", address))).toEqual(open);
  expect(["localhost", "wiki", "wiki.internal"].every((name) => mayConnect(name, "10.0.0.1"))).toBe(true);
});

test("an upgrade to https is the same host, and a downgrade is not", () => {
  const [plain, secure] = [new URL("http://a.example/"), new URL("https://a.example/x")];
  expect([isSameHost(plain, secure), isSameHost(secure, plain)]).toEqual([true, false]);
});
