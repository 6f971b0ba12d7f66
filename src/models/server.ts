import { CinchError, type ErrorCode } from "../core/errors.js";
import { isJsonObject, parseJson } from "../core/json.js";
import { oneLine } from "../core/text.js";
import { type HttpResponse, isLocal, type NetworkOptions, readText, send, shown, webAddress } from "../net/http.js";
import { type Refusal, refusalError } from "./failures.js";
import { misplacedAddress } from "./options.js";

export interface ServerOptions extends NetworkOptions {
  baseUrl?: string;
  apiKey?: string;
  /** Sent with every request, and hidden like the key. */
  headers?: Record<string, string>;
  /** How long the server may stay silent; 0 for no limit. By default five minutes, and no limit on a local one. */
  idleTimeoutMs?: number;
  /** Replaces the `fix` of the errors with these codes. */
  fixes?: Partial<Record<ErrorCode, string>>;
}

/** What a protocol assumes about its servers. */
export interface ServerDefaults {
  baseUrl: string;
  headers?(apiKey: string | undefined): Record<string, string | undefined>;
  fixes?: Partial<Record<ErrorCode, string>>;
}

/** One model server. Its credentials go to its own origin alone, and appear in no message. */
export interface Server {
  readonly url: URL;
  /** The URL as it may be shown. */
  readonly address: string;
  /** On this machine or a private network. */
  readonly isLocal: boolean;
  /** GET, or POST when there is a body. A path that starts with `..` leaves the base URL's last folder. */
  json<Answer>(path: string, body?: object, signal?: AbortSignal): Promise<Answer>;
  /** GET for a route that this server may not have. */
  probe<Answer>(path: string, signal?: AbortSignal): Promise<Answer | undefined>;
  /** POST. Yields each frame's JSON, and throws the errors that arrive among them. */
  stream<Frame>(path: string, body: object, split: Splitter, signal?: AbortSignal): AsyncGenerator<Frame>;
  /** The error for a fault that the server reported in its protocol's own way. */
  refused(body: unknown): CinchError;
  /** The error for a stream that lacks its terminator. */
  cutShort(): CinchError;
}

type Splitter = (body: AsyncIterable<Uint8Array>) => AsyncIterable<string>;

/** Stands for the `[DONE]` that ends a Chat Completions stream. */
export const DONE = Object.freeze({});

const MAX_DOCUMENT = 32 * 1024 * 1024;
/** A local server has no such limit: it says nothing while it loads a model and reads a prompt. */
export const HOSTED_SILENCE_MS = 300_000;
const MAX_REFUSAL = 1024 * 1024;
/** A shorter key is a dummy such as "ollama", and hiding it would garble the text around it. */
const MIN_SECRET = 8;
const WRONG_ADDRESS = "Check the address: it ends in /v1 for the OpenAI protocols, and is the root for the others.";
const FIXES: Partial<Record<ErrorCode, string>> = {
  auth: "Check the API key.",
  quota: "Add credit to the account, or choose another provider.",
  model_not_found: "`cinch models` lists the names that work.",
  unsupported: "Pass --tool-mode constrained, or choose a model with tools: `cinch models` lists them.",
};

export function connect(options: ServerOptions, defaults: ServerDefaults): Server {
  const url = webAddress(options.baseUrl ?? defaults.baseUrl);
  const address = shown(url);
  const mistake = options.baseUrl || isLocal(url) ? undefined : misplacedAddress(options, url);
  const apiKey = options.apiKey?.trim() || undefined;
  const unreachable = isLocal(url) ? "Start the server, or check the address." : "Check the network and the address.";
  const fixes = { unreachable, ...FIXES, ...defaults.fixes, ...options.fixes };
  const given = { "content-type": "application/json", ...(defaults.headers ?? bearer)(apiKey), ...options.headers };
  const headers = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value ? [[name.toLowerCase(), value]] : [])),
  );
  const silenceMs = options.idleTimeoutMs ?? (isLocal(url) ? 0 : HOSTED_SILENCE_MS);
  const hide = hider([apiKey, url.password, ...url.searchParams.values()], options.headers);
  const debug = options.debug && ((text: string): void => options.debug?.(hide(text)));

  async function open(path: string, value: object | undefined, signal?: AbortSignal): Promise<HttpResponse> {
    if (mistake) throw mistake;
    const target = new URL(path, Object.assign(new URL(url), { pathname: url.pathname.replace(/\/*$/, "/") }));
    for (const [name, text] of url.searchParams) target.searchParams.set(name, text);
    const message = value && ({ method: "POST", body: wellFormedJson(value) } as const);
    const request = {
      ...message,
      headers,
      signal,
      debug,
      silenceMs,
      proxy: options.proxy,
      redirects: "same-origin",
    } as const;
    const response = await send(target, request).catch((error: unknown) => {
      if (!(error instanceof CinchError) || error.code !== "unreachable" || error.fix) throw error;
      throw new CinchError(error.code, error.message, { fix: fixes.unreachable, cause: error.cause });
    });
    if (response.status < 300) return response;
    throw failure(response, hide(await readText(response, MAX_REFUSAL)));
  }

  function failure({ url: asked, status, headers: answered }: HttpResponse, text: string): CinchError {
    const moved = status < 400 && URL.parse(answered.location ?? "", asked.href);
    if (moved) {
      const fix = "If that server is yours, make it the base URL: a key never follows a redirect.";
      return new CinchError("rejected", hide(`${address} redirects to ${shown(moved)}.`), { status, fix });
    }
    const refusal: Refusal = { status, headers: answered, body: parseJson(text) ?? text };
    const isWrongRoute = status === 404 || status === 405;
    return isWrongRoute
      ? refusalError(shown(asked), refusal, { ...fixes, rejected: WRONG_ADDRESS })
      : refusalError(address, refusal, fixes);
  }

  function refused(body: unknown): CinchError {
    const text = hide(JSON.stringify(body));
    // LM Studio answers 200 to a route that it does not have.
    if (!text.includes("Unexpected endpoint")) return refusalError(address, { body: parseJson(text) ?? text }, fixes);
    return refusalError(address, { body: parseJson(text), status: 404 }, { rejected: WRONG_ADDRESS });
  }

  function read<Value>(text: string, form?: "frame" | "object or list"): Value {
    const value = parseJson(text);
    if (isJsonObject(value) && (value.error || value.type === "error")) throw refused(value);
    if (isJsonObject(value) || (Array.isArray(value) && form === "object or list")) return value as Value;
    // Half an object is what remains of a stream that was cut.
    if (form === "frame" && text.startsWith("{")) throw cutShort();
    const message = `${address} sent something that is not its protocol's JSON: ${oneLine(hide(text), 80)}`;
    throw new CinchError("bad_response", message, { fix: WRONG_ADDRESS });
  }

  const cutShort = (): CinchError => new CinchError("transient", `${address} stopped before its reply was complete.`);

  async function json<Answer>(
    path: string,
    body?: object,
    signal?: AbortSignal,
    form?: "object or list",
  ): Promise<Answer> {
    return read(await readText(await open(path, body, signal), MAX_DOCUMENT), form);
  }

  return {
    url,
    address,
    isLocal: isLocal(url),
    json,
    refused,
    cutShort,
    probe: <Answer>(path: string, signal?: AbortSignal) =>
      json<Answer>(path, undefined, signal, "object or list").catch((error: unknown) => {
        const isAbsent =
          error instanceof CinchError && !["unreachable", "config", "usage"].includes(error.code) && !signal?.aborted;
        if (isAbsent && !/loading model/i.test(error.message)) return undefined;
        throw error;
      }),
    async *stream<Frame>(path: string, body: object, split: Splitter, signal?: AbortSignal) {
      for await (const text of split((await open(path, body, signal)).body)) {
        signal?.throwIfAborted();
        yield text.trim() === "[DONE]" ? (DONE as Frame) : read<Frame>(text, "frame");
      }
    },
  };
}

function bearer(apiKey: string | undefined): Record<string, string | undefined> {
  return { authorization: apiKey && `Bearer ${apiKey}` };
}

function hider(keys: (string | undefined)[], headers: Record<string, string> = {}): (text: string) => string {
  const credentials = Object.entries(headers).filter(([name]) => /auth|key|token|secret|cookie/i.test(name));
  const secrets = [...keys, ...credentials.map(([, value]) => value.split(" ").at(-1))].filter(
    (secret): secret is string => (secret?.length ?? 0) >= MIN_SECRET,
  );
  return (text) => secrets.reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text);
}

/** Hosted servers refuse half a surrogate pair, which is the only thing that `stringify` writes as `\ud…`. */
function wellFormedJson(value: object): string {
  const text = JSON.stringify(value);
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (match) => (match === "\\\\" ? match : "\ufffd"));
}
