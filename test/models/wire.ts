import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Model, ModelEvent, ModelRequest } from "../../src/core/model.js";
import { awaitReply } from "../../src/core/reply.js";

export type Received = {
  path: string;
  url: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: ReturnType<typeof JSON.parse>;
};
type Answer = string | object | ((response: ServerResponse, request: Received) => unknown);

/** Answers each path with text, JSON or a handler. A list is played in order, and its last answer repeats. */
export async function serve(routes: Record<string, Answer | Answer[]>) {
  const requests: Received[] = [];
  const to = (path: string) => requests.filter((request) => request.path === path);
  const server = createServer(async (incoming, response) => {
    const { url = "", headers } = incoming;
    const raw = await text(incoming);
    const request = { path: new URL(url, "http://host").pathname, url, headers, raw, body: raw && JSON.parse(raw) };
    requests.push(request);
    const answers = [routes[request.path] ?? refuse(404, "404 page not found")].flat();
    const answer = answers[to(request.path).length - 1] ?? answers.at(-1);
    if (typeof answer === "function") return answer(response, request);
    response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  });
  let connections = 0;
  server.on("connection", () => connections++);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  function close() {
    server.closeAllConnections();
    server.close();
  }
  onTestFinished(close);
  return {
    url,
    requests,
    close,
    connections: () => connections,
    bodies: (path: string) => to(path).map(({ body }) => body),
    /** Options that make a model take this server for a hosted one. */
    hosted: { baseUrl: "http://hosted.invalid/v1", proxy: () => url },
  };
}

export async function deadAddress() {
  const server = await serve({});
  server.close();
  return server.url;
}

export function refuse(status: number, body: string | object, headers = {}) {
  return (response: ServerResponse) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
}

export function endless(frame: string, first = "") {
  return (response: ServerResponse) => {
    const block = frame.repeat(Math.ceil(65_536 / frame.length));
    response.on("drain", () => response.write(block)).write(first + block);
  };
}

export const sse = (...frames: (object | string)[]) =>
  frames.map((frame) => `data: ${typeof frame === "string" ? frame : JSON.stringify(frame)}\n\n`).join("");
export const ndjson = (...frames: object[]) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join("");

export const never = new AbortController().signal;
export const READ = {
  name: "read",
  description: "Read a file.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};
export const PICTURE = { mediaType: "image/png", data: "UElD" };
export const HELLO = { role: "user", text: "Hello." } as const;

/** The reply, with the events that came before it. */
export async function ask(model: Model, request: Partial<ModelRequest> = {}, signal = never) {
  const events: ModelEvent[] = [];
  const stream = model.stream({ system: "Be brief.", messages: [HELLO], tools: [], ...request }, signal);
  const reply = await awaitReply(stream, (event) => events.push(event));
  return { ...reply, events, notices: events.flatMap((event) => (event.type === "notice" ? [event.text] : [])) };
}

export function shown(capabilities = ["completion", "tools"], rest = {}) {
  const model_info = { "general.architecture": "qwen3", "qwen3.context_length": 262_144 };
  return { capabilities, details: { family: "qwen3", parameter_size: "8.2B" }, model_info, ...rest };
}
