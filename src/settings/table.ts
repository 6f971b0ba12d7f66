// Every setting is one row here. Flags, keys, help, completions, trust and what a request keeps derive from the rows.
import * as v from "valibot";
import type { JsonObject } from "../core/json.js";
import type { Flag } from "./host.js";
import {
  anyText,
  choice,
  list,
  named,
  positive,
  range,
  table,
  text,
  toggle,
  type ValueType,
  whole,
} from "./value-types.js";

const CONFIG_VERSION = 1;

export interface Row<Value = unknown> {
  type: ValueType<Value>;
  default?: Value;
  /** Without it there is only a key. A switch that is on by default gets the flag `--no-…`. */
  flag?: Flag;
  /** The environment variable that sets it. */
  variable?: string;
  /**
   * Whether a project that is not trusted may set this value over the user's own.
   * Without it the setting runs code, widens rights or redirects traffic, and always needs trust.
   */
  harmless?(value: Value, users: Value | undefined): boolean;
  /** Whether a request that is carried on is still held to the flag: always, or until a budget has ended it. */
  kept?: "always" | "until-spent";
  /** What has to be opened again when it changes during a session. */
  shapes?: "model" | "workspace";
  /** The lists of all files add up, so that a project cannot drop a restriction of the user's. */
  addsUp?: true;
  /** The value with the paths in it made absolute. */
  locate?(value: Value, absolute: (path: string) => string): Value;
}

function row<Value>(type: ValueType<Value>, rest: Omit<Row<NoInfer<Value>>, "type"> = {}): Row<Value> {
  return { type, ...rest };
}

const harmless = (): boolean => true;
const noHigher = (value: number, users = Infinity): boolean => value <= users;
/** Not a file or hub repository, whose template the engine would run, nor a name that Ollama passes on to its cloud. */
const isPlainName = (model = ""): boolean => !/[/\\]|(\.gguf|[:-]cloud)$/i.test(model);

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

const tuning = <Value>(type: ValueType<Value>, value: string, help: string): Row<Value> =>
  row(type, { flag: { value, help }, harmless, shapes: "model" });
const limit = (type: ValueType<number>, help: string, kept: Row["kept"], value = "N"): Row<number> =>
  row(type, { flag: { value, help }, harmless: noHigher, kept });
const paths = (rest: Pick<Row<string[]>, "harmless"> = {}): Row<string[]> =>
  row(list(text), { ...rest, addsUp: true, shapes: "workspace", locate: (all, absolute) => all.map(absolute) });

const jsonTable = named(v.unknown()) as ValueType<JsonObject>;

/** What shapes a model's replies. */
export const GENERATION = {
  context: tuning(whole(256), "TOKENS", "The window to ask for and budget against"),
  think: tuning(choice("off", "low", "medium", "high"), "LEVEL", "How much the model reasons"),
  temperature: tuning(range(0, 2), "N", "Sampling temperature"),
  topP: tuning(range(0, 1), "N", "Nucleus sampling"),
  topK: tuning(whole(0), "N", "Sample from the N likeliest tokens"),
  minP: tuning(range(0, 1), "N", "Drop tokens less likely than this share of the best"),
  seed: tuning(whole(0), "N", "Sampling seed"),
  maxOutputTokens: { ...tuning(whole(1), "N", "The longest reply"), harmless: noHigher },
  editFormat: tuning(choice("replace", "patch", "rewrite"), "FORMAT", "How the model writes a change"),
  extraBody: row(jsonTable, { shapes: "model" }),
};

const toolMode = row(choice("auto", "native", "constrained"), {
  flag: { value: "MODE", help: "How the model calls tools" },
  default: "auto",
  harmless,
  kept: "always",
  shapes: "model",
});

/** What `[models."GLOB"]` may set. */
const PER_MODEL = { ...GENERATION, toolMode };

export const MODEL_SETTINGS = {
  provider: row(text, {
    flag: {
      value: "NAME",
      help: "One from the configuration, or",
      choices: ["ollama", "openai-chat", "openai-responses", "anthropic", "embedded"],
    },
    variable: "CINCH_PROVIDER",
    shapes: "model",
  }),
  model: row(text, {
    flag: { value: "NAME", short: "m", help: "The model" },
    variable: "CINCH_MODEL",
    harmless: isPlainName,
    shapes: "model",
  }),
  baseUrl: row(text, {
    flag: { value: "URL", help: "The server: its root for Ollama and Anthropic, else ending in /v1" },
    shapes: "model",
  }),
  providers: row(
    named(
      table({
        protocol: choice("ollama", "openai-chat", "openai-responses", "anthropic"),
        baseUrl: text,
        envKey: text,
        headers: named(anyText),
      }),
    ),
  ),
  ...GENERATION,
  models: row(named(table(typesOf(PER_MODEL)))),
  streamIdleTimeout: row(whole(0), { harmless }),
  promptCacheMb: row(whole(0), { shapes: "model" }),
  yes: row(toggle, { flag: { short: "y", help: "Agree to downloads" } }),
  debug: row(toggle, { flag: { help: "Print requests, with keys hidden" } }),
};

export const mcpServer = table({
  command: text,
  args: list(anyText),
  env: named(anyText),
  cwd: text,
  url: text,
  headers: named(anyText),
  oauth: table({ clientId: text, clientSecret: text, scope: text, callbackPort: whole(1) }),
  startupTimeoutSec: positive,
  toolTimeoutSec: positive,
  approval: choice("allow", "ask"),
  enabled: toggle,
});

const languageServers = named(
  table({ command: text, args: list(anyText), extensions: list(text), options: jsonTable, enabled: toggle }),
);

export const AGENT_SETTINGS = {
  sandbox: row(choice("read-only", "workspace-write", "danger-full-access"), {
    flag: { value: "MODE", help: "What may be written" },
    default: "workspace-write",
    harmless: (mode) => mode === "read-only",
    kept: "always",
    shapes: "workspace",
  }),
  network: row(toggle, {
    flag: { help: "Commands may use the network, and stay confined otherwise" },
    harmless: (isOn) => !isOn,
    kept: "always",
    shapes: "workspace",
  }),
  approval: row(choice("untrusted", "on-request", "on-failure", "never"), {
    flag: { value: "POLICY", help: "When to ask (on-request in a terminal, else never)" },
    harmless: (policy) => policy === "untrusted",
    kept: "always",
  }),
  writableRoots: paths(),
  // As it is written, an entry holds in whichever project is open.
  hiddenPaths: {
    ...paths({ harmless }),
    locate: (all, absolute) => [...new Set([...all.map(absolute), ...all])],
  } as Row<string[]>,
  confineReads: row(toggle, { harmless: (isOn) => isOn, shapes: "workspace" }),
  keepEnv: row(list(text), { addsUp: true, shapes: "workspace" }),
  rules: row(
    list(
      table(
        { reason: text, match: list(anyText), notMatch: list(anyText) },
        { prefix: list(text), decision: choice("allow", "ask", "deny") },
      ),
    ),
    { harmless: (rules) => rules.every(({ decision }) => decision !== "allow"), addsUp: true },
  ),
  undo: row(toggle, { flag: { help: "Take no snapshots" }, default: true, kept: "always" }),

  verify: row(anyText, { flag: { value: "COMMAND", help: "Must pass before a run counts as done" }, kept: "always" }),
  maxAttempts: limit(whole(1), "Tries at passing that check (by default as the model's profile says)", "always"),
  maxTurns: limit(whole(1), "Budget: model calls", "until-spent"),
  maxTokens: limit(whole(1), "Budget: tokens read plus written", "until-spent"),
  maxToolCalls: limit(whole(0), "Budget: tool calls", "until-spent"),
  maxTime: limit(positive, "Budget: wall-clock time", "until-spent", "SECONDS"),
  maxChildren: limit(whole(0), "Budget: sub-agents", "always"),
  maxConcurrent: limit(whole(1), "Budget: sub-agents at once", "always"),
  maxDepth: limit(whole(0), "Budget: levels of sub-agents", "always"),

  tools: row(list(text), {
    flag: { value: "A,B", help: "Offer only these tools" },
    harmless: (names, users) => names.every((name) => users?.includes(name) ?? true),
    kept: "always",
  }),
  system: row(text, {
    flag: { value: "FILE", help: "Replace the system prompt" },
    kept: "always",
    locate: (file, absolute) => absolute(file),
  }),
  toolMode,
  grounding: row(toggle, {
    flag: { help: "Send no project outline, named files or worked example" },
    default: true,
    harmless,
    kept: "always",
  }),
  recovery: row(toggle, {
    flag: { help: "Do not repair the model's slips or stop its stalls" },
    default: true,
    harmless,
    kept: "always",
  }),
  compaction: row(
    table({
      strategy: choice("summarize", "truncate-oldest"),
      budget: whole(256),
      threshold: range(0.1, 1),
      model: text,
    }),
    { harmless: ({ model }) => isPlainName(model) },
  ),

  mcpServers: row(named(mcpServer), {
    locate: (servers, absolute) =>
      mapValues(servers, (server) => (server.cwd ? { ...server, cwd: absolute(server.cwd) } : server)),
  }),
  webSearch: row(table({ url: text, envKey: text }, { provider: choice("searxng", "ollama", "brave") })),
  languageServers: row(
    v.lazy((given) => (typeof given === "object" ? languageServers : toggle)),
    {
      harmless: (servers) =>
        servers === false || (servers !== true && Object.values(servers).every(({ enabled }) => enabled === false)),
    },
  ),
  hooks: row(
    list(
      table(
        { tools: list(text), sandbox: toggle, timeoutSec: positive },
        { event: choice("before_tool", "after_tool", "run_end"), command: text },
      ),
    ),
    { addsUp: true },
  ),
  wasmTools: row(
    named(table({ input: jsonTable, timeoutSec: positive, memoryMb: positive }, { file: text, description: text })),
    { locate: (tools, absolute) => mapValues(tools, (tool) => ({ ...tool, file: absolute(tool.file) })) },
  ),
};

export const SETTINGS = {
  version: row(v.pipe(whole(1), v.maxValue(CONFIG_VERSION, "is newer than this Cinch can read")), { harmless }),
  ...MODEL_SETTINGS,
  ...AGENT_SETTINGS,
  showReasoning: row(toggle, { default: true, harmless }),
  bell: row(toggle, { default: true, harmless }),
  embedding: row(table({ provider: text, model: text, baseUrl: text, command: list(text) })),
  worktrees: row(table({ include: list(text), setup: text })),
};

type TypesOf<Rows extends Record<string, Row>> = { [Key in keyof Rows]: Rows[Key]["type"] };

export function typesOf<Rows extends Record<string, Row>>(rows: Rows): TypesOf<Rows> {
  return mapValues(rows, ({ type }) => type) as TypesOf<Rows>;
}
