import { CinchError } from "../../core/errors.js";
import { isJsonObject, type Json, type JsonObject, parseJson } from "../../core/json.js";
import { oneLine } from "../../core/text.js";
import { failure, type Tool } from "../../core/tool.js";
import { type HttpRequest, type NetworkOptions, readText, send, shown, webAddress } from "../../net/http.js";
import { defineTool } from "../define.js";
import { ADDED_TOOLS } from "../names.js";

const MOST_RESULTS = 6;
const LONGEST_SNIPPET = 400;
const MOST_BYTES = 4_000_000;
const TIMEOUT_MS = 30_000;

export interface WebSearchSettings {
  provider: keyof typeof SERVICES;
  /** The service's root. */
  url?: string;
  /** The variable that holds the key. */
  envKey?: string;
}

interface Service extends Omit<WebSearchSettings, "provider"> {
  path: string;
  request(query: string, key: string | undefined): HttpRequest & { parameters?: Record<string, string> };
  results(answer: JsonObject): Json | undefined;
}

const bearer = (key: string | undefined): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {});

const SERVICES: Record<"searxng" | "ollama" | "brave", Service> = {
  searxng: {
    path: "/search",
    request: (q, key) => ({ parameters: { q, format: "json" }, headers: bearer(key) }),
    results: ({ results }) => results,
  },
  ollama: {
    url: "https://ollama.com",
    envKey: "OLLAMA_API_KEY",
    path: "/api/web_search",
    request: (query, key) => ({
      method: "POST",
      headers: { ...bearer(key), "content-type": "application/json" },
      body: JSON.stringify({ query, max_results: MOST_RESULTS }),
    }),
    results: ({ results }) => results,
  },
  brave: {
    url: "https://api.search.brave.com",
    envKey: "BRAVE_API_KEY",
    path: "/res/v1/web/search",
    request: (q, key = "") => ({
      parameters: { q, count: String(MOST_RESULTS), text_decorations: "false" },
      headers: { "x-subscription-token": key, accept: "application/json" },
    }),
    results: ({ web }) => (isJsonObject(web) ? web.results : []),
  },
};

export function websearchTool(
  settings: WebSearchSettings,
  env: Readonly<Record<string, string | undefined>>,
  network: NetworkOptions,
): Tool<{ query: string }> {
  const { url: root, envKey, path, request, results } = { ...SERVICES[settings.provider], ...settings };

  async function search(query: string, signal: AbortSignal): Promise<Json[]> {
    if (!root) throw new CinchError("config", '[web_search] needs the "url" of your SearXNG.');
    const key = envKey && env[envKey];
    if (envKey && !key) throw new CinchError("auth", `Searching needs a key in ${envKey}, which is not set.`);
    const { parameters = {}, ...options } = request(query, key);
    const url = webAddress(root);
    const base = url.pathname.replace(/\/+$/, "");
    url.pathname = base.endsWith(path) ? base : base + path;
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    const response = await send(url, { ...network, ...options, signal, redirects: "same-origin" });
    const body = await readText(response, MOST_BYTES);
    const { status } = response;
    if (status !== 200) {
      const refusal = envKey ? `Check the key in ${envKey}.` : 'Add "json" to search.formats in its settings.yml.';
      const fix = [401, 403, 422].includes(status) ? refusal : undefined;
      throw new CinchError("rejected", `${shown(url)} answered with status ${status}.`, { fix });
    }
    const answer = parseJson(body);
    const found = isJsonObject(answer) && results(answer);
    if (Array.isArray(found)) return found;
    throw new CinchError("bad_response", `${shown(url)} did not answer as ${settings.provider} does.`, {
      fix: "Check [web_search].",
    });
  }

  return defineTool<{ query: string }>({
    name: ADDED_TOOLS.websearch,
    description: "Search the web.",
    input: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    // The user chose the one host that it contacts.
    effects: () => [],
    title: ({ query }) => query,
    async run({ query }, { signal }) {
      if (!query.trim()) return failure("The query is empty.");
      const deadline = AbortSignal.timeout(TIMEOUT_MS);
      const found = await search(query, AbortSignal.any([signal, deadline])).catch((error: unknown) => {
        throw deadline.aborted ? new CinchError("transient", `The search took over ${TIMEOUT_MS / 1000} s.`) : error;
      });
      return found.filter(isJsonObject).slice(0, MOST_RESULTS).map(describe).join("\n\n") || "No results.";
    },
  });
}

function describe({ title, url, content, description }: JsonObject): string {
  const line = (value: Json | undefined, width: number): string =>
    typeof value === "string" ? oneLine(value, width) : "";
  return [line(title, 200), line(url, 2000), line(content ?? description, LONGEST_SNIPPET)].filter(Boolean).join("\n");
}
