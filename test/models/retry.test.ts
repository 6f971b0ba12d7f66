import { expect, test } from "vitest";
import { CinchError, type ErrorCode } from "../../src/core/errors.js";
import type { Model } from "../../src/core/model.js";
import { startDraft } from "../../src/models/draft.js";
import { withRetry } from "../../src/models/retry.js";
import { ask, never } from "./wire.js";

const fault = (code: ErrorCode, retryAfterMs?: number) => new CinchError(code, `A ${code} fault.`, { retryAfterMs });

/** Throws each fault in turn, and answers where there is none. */
function failing(...faults: (CinchError | undefined)[]) {
  const next = () => {
    const error = faults.shift();
    if (error) throw error;
  };
  const model: Model = {
    id: "failing",
    contextWindow: 1000,
    prepare: async () => next(),
    async *stream() {
      next();
      yield startDraft().finish("end");
    },
  };
  return withRetry(model, { firstDelayMs: 4 });
}

test("waits longer each time, or as long as the server asks", async () => {
  const { events } = await ask(failing(fault("transient"), fault("transient"), fault("transient", 1)));
  const [first, second, third] = events.map((event) => event.type === "retry" && event.delayMs);
  expect(second).toBeGreaterThan(first);
  expect(third).toBe(1);
});

test("gives up after five retries", async () => {
  const faults = Array.from({ length: 6 }, () => fault("transient", 0));
  await expect(ask(failing(...faults))).rejects.toMatchObject({
    code: "transient",
    fix: expect.stringContaining("later"),
  });
  expect((await ask(failing(...faults.slice(1)))).events).toHaveLength(5);
});

test.each(["auth", "quota", "overflow", "tool_parse", "unreachable"] as const)("does not retry %s", async (code) => {
  await expect(ask(failing(fault(code)))).rejects.toMatchObject({ code });
});

test("waits for a server that has answered before to come back", async () => {
  const model = failing(undefined, fault("unreachable"));
  await ask(model);
  expect((await ask(model)).events).toMatchObject([{ type: "retry", attempt: 1 }]);
});

test("does not sit out an hour's wait", async () => {
  await expect(ask(failing(fault("transient", 3_600_000)))).rejects.toMatchObject({ fix: "Try again in 60 minutes." });
});

test("is cancelled while it waits", async () => {
  const cancel = new AbortController();
  const asked = ask(failing(fault("transient", 200_000)), {}, cancel.signal);
  setImmediate(() => cancel.abort(new Error("cancelled")));
  await expect(asked).rejects.toThrow("cancelled");
});

test("retries the preparation too", async () => {
  await expect(failing(fault("transient"), undefined, fault("auth")).prepare?.(never)).resolves.toBeUndefined();
});
