import { CinchError } from "../core/errors.js";
import { isJsonObject, type JsonObject } from "../core/json.js";
import type { Message } from "../core/messages.js";
import type { Model, ModelEvent, ModelRequest, ModelSettings, ModelTraits, Sampling } from "../core/model.js";
import { count } from "../core/text.js";
import { startDraft } from "./draft.js";
import { imagesIn, withoutImages } from "./history.js";
import { type Profile, profileOf } from "./profiles.js";

/** What has been learned about a model. An adapter corrects it when the server refuses something. */
export interface Facts {
  contextWindow: number;
  traits: ModelTraits;
  /** Shown with the next reply. */
  notices: string[];
  /** A request that only fills the server's cache is free, and saves time. */
  warmsUp?: boolean;
  /** The chat template drops earlier thinking unless it is asked not to. */
  dropsThinking?: boolean;
  /** The server can say how much of a prompt it has read. */
  reportsProgress?: boolean;
  /** The server caches several prompts side by side, and a request can say where it goes. */
  hasSlots?: boolean;
}

/** A request that holds the model's own settings. */
export interface CompleteRequest extends ModelRequest {
  profile: Profile;
}

/** All that differs between protocols. */
export interface Adapter {
  /** What is assumed until `learn` has answered. */
  assumed: Facts;
  learn(signal: AbortSignal): Promise<Facts>;
  ask(request: CompleteRequest, facts: Facts, signal: AbortSignal): AsyncIterable<ModelEvent>;
  /** Changes what `ask` sends so that this refusal will not recur. False if it cannot. */
  adapt(error: CinchError, facts: Facts): boolean;
}

const NO_IMAGES =
  /image input is not supported|not (a )?multimodal|(not|n't) support (image|vision)|support image input|image_url.{0,40}(only supported|expected)/i;
const BAD_IMAGE =
  /image (dimensions? )?exceeds?\b|image.{0,40}too (large|big)|could not process image|(invalid|unsupported) image|too many images/i;
const STATED_WINDOW = /(?:maximum (?:context|prompt) length is|model token limit:|context size \(|tokens >) ?(\d{3,})/;

export function toModel(name: string, settings: ModelSettings, adapter: Adapter): Model {
  if (typeof name !== "string" || !name.trim()) throw new CinchError("usage", "A model needs a name.");
  let facts = adapter.assumed;
  /** By their data. An image stays in the history, and would be refused for as long as the session lasts. */
  const refusedImages = new Set<string>();

  function visible(messages: readonly Message[]): readonly Message[] {
    if (facts.traits.vision === false) return withoutImages(messages, () => true, "this model cannot see images");
    if (refusedImages.size === 0) return messages;
    return withoutImages(
      messages,
      ({ data }) => refusedImages.has(data),
      "the server refused it or another, as too large or unreadable",
    );
  }

  /** The refusal need not say which image it means, so the newest is given up only after all the others. */
  function giveUpImages(messages: readonly Message[], { message }: CinchError): boolean {
    const sent = [
      ...new Set(
        imagesIn(visible(messages))
          .map(({ data }) => data)
          .toReversed(),
      ),
    ];
    const suspects = sent.length > 1 ? sent.slice(1) : sent;
    for (const data of suspects) refusedImages.add(data);
    if (suspects.length > 0) facts.notices.push(`Going on without ${count(suspects.length, "image")}. ${message}`);
    return suspects.length > 0;
  }

  async function prepare(signal: AbortSignal): Promise<void> {
    if (facts !== adapter.assumed) return;
    const learned = await adapter.learn(signal).catch((error: unknown) => Promise.reject(misshapen(name, error)));
    const { unsupported = [] } = learned.traits;
    if (unsupported.length > 0) learned.notices.push(`${name} ignores these settings: ${unsupported.join(", ")}.`);
    if (facts === adapter.assumed) facts = learned;
  }

  function complete(request: ModelRequest): CompleteRequest {
    const messages = visible(request.messages);
    // Some templates cannot be rendered without a user's message.
    const needsUser = request.warmUp && (messages.at(-1)?.role ?? "assistant") === "assistant";
    const think = request.think ?? settings.think;
    const profile = profileOf({ id: name, traits: facts.traits, settings: { ...settings, think } });
    return {
      ...request,
      messages: needsUser ? [...messages, { role: "user", text: "." }] : messages,
      think: profile.think,
      sampling: { ...profile.sampling, ...request.sampling },
      maxOutputTokens: request.warmUp ? 1 : (request.maxOutputTokens ?? profile.maxOutputTokens),
      profile,
    };
  }

  function adapt(error: CinchError, request: ModelRequest): boolean {
    if (error.code === "overflow") {
      const stated = Number(STATED_WINDOW.exec(error.message)?.[1]);
      if (stated < facts.contextWindow) facts.contextWindow = stated;
    }
    if (facts.traits.vision !== false && NO_IMAGES.test(error.message) && imagesIn(request.messages).length > 0) {
      facts.traits.vision = false;
      facts.notices.push(`${name} cannot see images, so they are left out.`);
      return true;
    }
    if (error.code !== "tool_parse" && BAD_IMAGE.test(error.message) && giveUpImages(request.messages, error))
      return true;
    return adapter.adapt(error, facts);
  }

  return {
    id: name,
    get contextWindow() {
      return facts.contextWindow;
    },
    get traits() {
      return facts.traits;
    },
    settings,
    prepare,
    async *stream(request, signal) {
      await prepare(signal);
      if (request.warmUp && !facts.warmsUp) return yield startDraft().finish("end");
      for (let hasBegun = false; ; ) {
        // Nobody reads a warm-up's events.
        if (!request.warmUp) for (const text of facts.notices.splice(0)) yield { type: "notice", text };
        try {
          for await (const event of adapter.ask(complete(request), facts, signal)) {
            if (event.type === "drafted" && !request.earlyCalls) continue;
            hasBegun ||= event.type !== "reading";
            yield event;
          }
          return;
        } catch (error) {
          signal.throwIfAborted();
          if (hasBegun || !(error instanceof CinchError) || !adapt(error, request)) throw misshapen(name, error);
        }
      }
    },
  };
}

/** Answers are read on trust, so valid JSON of the wrong shape surfaces as a TypeError. */
function misshapen(name: string, error: unknown): unknown {
  if (!(error instanceof TypeError)) return error;
  const message = `The answer from ${name}'s server does not follow its protocol (${error.message}).`;
  return new CinchError("bad_response", message, { fix: "Check --provider and --base-url.", cause: error });
}

/** The window to budget against, and a notice if it is less than the one asked for. */
export function fitWindow(
  name: string,
  asked: number | undefined,
  limit: number | undefined,
  usual: number,
): Omit<Facts, "traits"> {
  const contextWindow = Math.min(asked ?? usual, limit ?? Number.POSITIVE_INFINITY);
  const isLess = asked !== undefined && contextWindow < asked;
  return {
    contextWindow,
    notices: isLess ? [`${name} holds ${contextWindow} tokens, not the ${asked} asked for.`] : [],
  };
}

/** Those of these settings that were given. */
export function givenAmong(options: ModelSettings, settings: readonly ("think" | keyof Sampling)[]): string[] {
  const given = { ...options.sampling, think: options.think === "off" ? undefined : options.think };
  return settings.filter((setting) => given[setting] !== undefined);
}

/** The body with these fields as well. Objects are merged, and any other value is replaced. */
export function withExtras<Body extends object>(body: Body, extras: JsonObject): Body {
  const merged = Object.entries(extras).map(([field, extra]) => {
    const own: unknown = Reflect.get(body, field);
    return [field, isJsonObject(own) && isJsonObject(extra) ? withExtras(own, extra) : extra];
  });
  return { ...body, ...Object.fromEntries(merged) };
}

/** The sampling that a server states, field by field. */
export function samplingAmong(
  read: (field: "temperature" | "top_p" | "top_k" | "min_p") => unknown,
): Sampling | undefined {
  const all = { temperature: read("temperature"), topP: read("top_p"), topK: read("top_k"), minP: read("min_p") };
  const stated = Object.entries(all).filter(([, value]) => Number.isFinite(value));
  return stated.length > 0 ? Object.fromEntries(stated) : undefined;
}

/** A size such as "8.2B" or "135M", alone or in a model's name. */
export function billionsIn(text: string | undefined): number | undefined {
  const [, amount, unit = ""] = /(?<![a-z\d.])(\d+(?:\.\d+)?)([mbt])(?![a-z\d])/i.exec(text ?? "") ?? [];
  const billions = Number(amount) * ({ m: 0.001, b: 1, t: 1000 }[unit.toLowerCase()] ?? Number.NaN);
  // "1m" in a name is a window.
  return billions >= 0.02 ? billions : undefined;
}

export function positive(value: unknown): number | undefined {
  return typeof value === "number" && value > 0 ? value : undefined;
}

/** Ollama lists a model that has no tag with `:latest`. */
export function isSameModel(listed: string | undefined, wanted: string): boolean {
  return [wanted, `${wanted}:latest`].some((spelling) => spelling.toLowerCase() === listed?.toLowerCase());
}
