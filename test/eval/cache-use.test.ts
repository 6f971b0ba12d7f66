import { expect, test } from "vitest";
import { type Model, withStream } from "../../src/core/model.js";
import { awaitReply } from "../../src/core/reply.js";
import { countingCacheUse } from "../../src/eval/cache-use.js";
import { scriptedModel } from "../../src/testing/index.js";

const SYSTEM = "A long system prompt. ".repeat(100);
const local = () => scriptedModel(() => "Yes.", { traits: { local: true } });

async function useOf(model: Model, ...systems: string[]) {
  const use = { tokens: 0, cached: 0, estimated: 0 };
  const counting = countingCacheUse(model, use);
  for (const system of systems) {
    const request = { system, messages: [{ role: "user" as const, text: "Go." }], tools: [] };
    await awaitReply(counting.stream(request, new AbortController().signal));
  }
  return use;
}

test("takes the server's counts, from the second request on", async () => {
  const model = withStream(local(), async function* () {
    const usage = { inputTokens: 100, cachedTokens: 80, outputTokens: 1 };
    yield { type: "reply", reply: { message: { role: "assistant", text: "", calls: [] }, stop: "end", usage } };
  });
  expect(await useOf(model, "a", "b", "c")).toEqual({ tokens: 200, cached: 160, estimated: 0 });
});

test("without counts, a local server is taken to hold the request before, and a hosted one is left out", async () => {
  const same = await useOf(local(), SYSTEM, SYSTEM);
  expect(same).toEqual({ tokens: same.tokens, cached: same.tokens, estimated: same.tokens });
  expect(same.tokens).toBeGreaterThan(100);
  expect(await useOf(local(), SYSTEM, "Other.", SYSTEM)).toMatchObject({ cached: 0 });
  expect(
    await useOf(
      scriptedModel(() => "Yes."),
      SYSTEM,
      SYSTEM,
    ),
  ).toMatchObject({ tokens: 0 });
});
