import { setTimeout as pause } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { type Model, type ModelEvent, withStream } from "../../src/core/model.js";
import { scriptedModel } from "../../src/testing/index.js";
import { READS, scripted, tool } from "../support/agent.js";

const LOOK = { id: "", name: "look", arguments: {} };
const CHANGE = { id: "", name: "change", arguments: {} };

/** The model tells of a call to `look`, does `then` while its reply is still open, and ends with `calls`. */
async function setUp(calls: (typeof LOOK)[], then: (looks: unknown[]) => Promise<ModelEvent[]>, options = {}) {
  const looks: AbortSignal[] = [];
  const inner = scriptedModel([{ calls }, "Done."]);
  const model: Model = withStream(inner, async function* (request, signal) {
    if (inner.requests.length === 0) {
      if (request.earlyCalls) yield { type: "drafted", call: LOOK };
      yield* await then(looks);
    }
    yield* inner.stream(request, signal);
  });
  const tools = [tool("look", (_, { signal }) => `look ${looks.push(signal)}`, READS), tool("change", () => "changed")];
  const { session, events } = await scripted([], { model, tools, ...options });
  await session.send("Go.");
  const results = events.flatMap((event) => (event.type === "result" ? event.content : []));
  return { looks, results };
}

const started = (looks: unknown[]) => vi.waitFor(() => expect(looks).toHaveLength(1)).then(() => []);

test("a read starts while the reply streams, and runs only once", async () => {
  const { looks, results } = await setUp([LOOK], started);
  expect({ results, runs: looks.length }).toEqual({ results: ["look 1"], runs: 1 });
});

test("it is dropped when the reply is retried", async () => {
  const retry: ModelEvent = { type: "retry", attempt: 1, delayMs: 0, reason: "Cut short." };
  const { looks, results } = await setUp([LOOK], (seen) => started(seen).then(() => [retry]));
  expect({ results, isStopped: looks[0].aborted }).toEqual({ results: ["look 2"], isStopped: true });
});

test("it is made again after a change", async () => {
  expect((await setUp([CHANGE, LOOK], started)).results).toEqual(["changed", "look 2"]);
});

test("nothing starts before a hook that may refuse it", async () => {
  const hooks = { beforeTool: () => ({ block: "No." }) };
  const { looks } = await setUp([], () => pause(40, []), { hooks });
  expect(looks).toEqual([]);
});
