import { Redis } from "ioredis";
import * as v from "valibot";
import { CinchError, messageOf } from "../core/errors.js";
import { withoutCredentials } from "./repositories.js";
import { Budget, TaskId } from "./task.js";

export const QUEUE_NAME = "cinch";
export const QUEUE_VERSION = 1;

/** Redis keeps the events that nobody reads here, and each holds a whole result. */
export const EVENT_STREAM = { events: { maxLen: 10 } };

const CONNECT_MS = 15_000;
const MAX_PATCH_MEGABYTES = 64;

/** All that a task can ask of a worker. Any other field is dropped, so none can widen the worker's rights. */
export const Order = v.object({
  version: v.literal(QUEUE_VERSION),
  id: TaskId,
  prompt: v.string(),
  verify: v.optional(v.string()),
  budget: Budget,
  attempts: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 1),
  /** Places to clone from, tried in turn. */
  sources: v.array(v.string()),
  base: v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/)),
  /** The results that the task starts from, as a patch on `base`. Patches are in Base64. */
  patch: v.string(),
});

export const Delivery = v.object({
  version: v.literal(QUEUE_VERSION),
  status: v.picklist(["done", "incomplete", "suspended", "failed"]),
  text: v.string(),
  patch: v.string(),
  worker: v.string(),
  session: v.object({
    id: v.pipe(v.string(), v.regex(/^[\w-]{1,80}$/)),
    entries: v.array(v.looseObject({ type: v.string() })),
  }),
});

export type Order = v.InferOutput<typeof Order>;
export type Delivery = v.InferOutput<typeof Delivery>;

export function readMessage<Schema extends typeof Order | typeof Delivery>(
  schema: Schema,
  data: unknown,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, data);
  if (parsed.success) return parsed.output;
  throw new CinchError("bad_response", "The queue held a message that this version of Cinch cannot read.", {
    fix: "Use the same version for the batch and its workers.",
  });
}

export function encodePatch(patch: Buffer): string {
  if (patch.length <= MAX_PATCH_MEGABYTES * 2 ** 20) return patch.toString("base64");
  throw new CinchError(
    "unsupported",
    `The changes are larger than the ${MAX_PATCH_MEGABYTES} MB that the queue carries.`,
    {
      fix: "Have git ignore generated files, or run this task without --queue.",
    },
  );
}

/** Fails at once if nothing answers. A connection that breaks later is made again, and commands wait for it. */
export async function connect(url: string, notify: (text: string) => void): Promise<Redis> {
  if (!/^rediss?:\/\/[^/]/.test(url) || !URL.canParse(url)) {
    // Not shown, since a password cannot be told from the rest.
    throw new CinchError("usage", "--queue must be a URL such as redis://localhost:6379.", {
      fix: "In a password, write / as %2F, # as %23 and ? as %3F.",
    });
  }
  const address = withoutCredentials(url);
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null });
  const refused = new Promise<never>((_, reject) => {
    redis.on("error", reject);
    setTimeout(reject, CONNECT_MS, new Error("nothing answered")).unref();
  });
  try {
    await Promise.race([redis.connect().then(() => redis.ping()), refused]);
  } catch (error) {
    redis.disconnect();
    throw new CinchError(
      "unreachable",
      `Cannot use the queue at ${address}: ${messageOf(error) || "nothing answered"}.`,
      {
        fix: "Start redis-server there, or correct --queue.",
      },
    );
  }
  const warn = (): void => notify(`Lost the queue at ${address}. Waiting for it to come back.`);
  redis.once("reconnecting", warn);
  redis.on("ready", () => redis.off("reconnecting", warn).once("reconnecting", warn));
  return redis;
}
