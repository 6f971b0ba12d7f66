import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Image } from "../core/messages.js";
import type { Model } from "../core/model.js";
import type { Outcome } from "../core/outcome.js";
import { outputLimit } from "../core/tokens.js";
import type { Tool, ToolResult } from "../core/tool.js";
import { within } from "../core/within.js";
import type { Workspace } from "../core/workspace.js";
import type { Hooks } from "../dispatch/hooks.js";
import type { Servers } from "../extensions/mcp/servers.js";
import type { Host } from "../settings/host.js";
import type { Settings } from "../settings/settings.js";
import { ownToolNames } from "../tools/names.js";
import { webSearch, workspaceFor } from "./agent-settings.js";
import { ownCommands } from "./own-commands.js";
import type { PromptFiles } from "./prompt-files.js";
import { promptFolders } from "./prompt-folders.js";
import { hasIndex, searchTool } from "./search-tool.js";

/** The request to send. */
export interface Expansion {
  text: string;
  images?: Image[];
  /** Answers this request in place of the session's model. */
  model?: string;
}

/** A slash command that stands for a request: Cinch's own, a Markdown file's, a skill's or an MCP server's. */
export interface PromptCommand {
  /** Without the slash, such as `git:ship` or `skill:release`. */
  name: string;
  description: string;
  /** Names what may follow it. */
  takes?: string;
  expand(
    typed: string,
    means: { run(command: string): Promise<string>; shell: string; signal: AbortSignal },
  ): Promise<Expansion>;
}

export interface ServerStatus {
  name: string;
  state: "starting" | "ready" | "failed";
  tools: string[];
  error?: string;
}

/** What the user has added: MCP servers, skills, hooks, WebAssembly tools and the search index. */
export interface Extensions {
  /** Waits for servers that are still starting, up to their time-out. Called before each run. */
  tools(model: Model): Promise<Tool[]>;
  readonly hooks: Hooks;
  /** Those of files once `loaded` has settled, a moment after the start, and the servers' once `listed` has. */
  commands(): PromptCommand[];
  readonly loaded: Promise<void>;
  readonly listed: Promise<void>;
  /** Waits for its source. A skill answers to its bare name too, and a prompt to `mcp__SERVER__PROMPT`. */
  command(name: string, signal: AbortSignal): Promise<PromptCommand | undefined>;
  /** What the servers have listed, as `SERVER:URI`. */
  resources(): string[];
  /** The content of each resource that the text names with an `@`. */
  resourcesIn(text: string, model: Model, signal: AbortSignal): Promise<ToolResult[]>;
  servers(): ServerStatus[];
  /** Awaited after each run that was not suspended. */
  runEnded(outcome: Outcome, sessionId: string): Promise<void>;
  close(): Promise<void>;
}

export interface ExtensionInputs {
  host: Host;
  settings: Settings;
  trusted: boolean;
  workspace: Workspace;
}

/** Returns at once: servers start in the background, and nothing loads that is not configured. */
export function loadExtensions(inputs: ExtensionInputs): Extensions {
  const { host, settings, trusted } = inputs;
  const search = hasIndex(host) ? searchTool(settings, host) : undefined;
  const hooks = settings.hooks?.length ? configuredHooks(inputs) : undefined;
  let running: Servers | undefined;
  let written: PromptFiles = { tools: [], commands: [] };
  let prompts: PromptCommand[] = [];

  async function startServers(): Promise<void> {
    if (!settings.mcpServers && !(trusted && existsSync(join(host.root, ".mcp.json")))) return;
    running = (await import("./mcp-servers.js")).startConfiguredServers(inputs);
  }

  async function readPromptFiles(): Promise<void> {
    const folders = { skills: promptFolders("skills", host), commands: promptFolders("commands", host) };
    if (folders.skills.length + folders.commands.length === 0) return;
    written = await (await import("./prompt-files.js")).loadPromptFiles(folders, inputs);
  }

  async function serverTools(model: Model): Promise<Tool[]> {
    await launched;
    if (!running) return [];
    await Promise.all(running.all.map(({ started }) => started));
    return (await import("../extensions/mcp/tools.js")).toolsOf(running.all, model, settings.tools);
  }

  async function listPrompts(): Promise<void> {
    await launched;
    if (!running) return;
    const { all } = running;
    const { promptCommands } = await import("./mcp-servers.js");
    await Promise.all(
      all.map(async ({ listed }) => {
        await listed;
        prompts = all.flatMap(promptCommands);
      }),
    );
  }

  const launched = startServers();
  const loaded = readPromptFiles();
  const listed = listPrompts();
  const isReplaced = ({ name }: PromptCommand): boolean =>
    written.commands.some((each) => [name, `skill:${name}`].includes(each.name));
  const commands = (): PromptCommand[] => [
    ...written.commands,
    ...prompts,
    ...ownCommands(host).filter((own) => !isReplaced(own)),
  ];
  return {
    async tools(model) {
      await loaded;
      return [
        ...written.tools,
        ...(search ? [search] : []),
        ...(await webSearch(inputs)),
        ...(await wasmTools(settings)),
        ...(await serverTools(model)),
      ];
    },
    hooks: hooks?.hooks ?? {},
    commands,
    loaded,
    listed,
    async command(typed, signal) {
      const name = typed.toLowerCase().replace(/^mcp__(.+?)__/, "$1:");
      const named = (wanted: string): PromptCommand | undefined => commands().find((each) => each.name === wanted);
      await loaded;
      if (!named(name) && name.includes(":")) await within(listed, { signal });
      return named(name) ?? named(`skill:${name}`);
    },
    resources: () =>
      (running?.all ?? []).flatMap(({ name, resources }) => resources.map(({ uri }) => `${name}:${uri}`)),
    async resourcesIn(text, { contextWindow }, signal) {
      await launched;
      if (!running) return [];
      const { resourcesIn } = await import("../extensions/mcp/prompts.js");
      return resourcesIn(text, running.all, outputLimit(contextWindow), signal);
    },
    servers: () =>
      (running?.all ?? []).map(({ name, state, error, tools }) => ({
        name,
        state,
        error,
        tools: tools.map((tool) => tool.name),
      })),
    runEnded: async (outcome, sessionId) => hooks?.runEnded(outcome, sessionId),
    async close() {
      await launched;
      await Promise.all([running?.close(), search?.close(), hooks?.close()]);
    },
  };
}

function configuredHooks({ host, settings }: ExtensionInputs): Pick<Extensions, "hooks" | "runEnded" | "close"> {
  // A workspace of their own keeps their input and leftover processes apart from the model's outputs and jobs.
  const workspace = workspaceFor(settings, host);
  const loading = import("../extensions/hooks/command-hooks.js").then(({ commandHooks, unknownTools }) => {
    const { hooks = [], wasmTools: modules = {} } = settings;
    for (const name of unknownTools(hooks, [...ownToolNames, ...Object.keys(modules)]))
      host.notify(
        `A hook waits for a tool named "${name}", but there is none. List names one by one, as in ["edit", "write"].`,
      );
    return commandHooks(hooks, workspace, host.notify);
  });
  return {
    hooks: {
      beforeTool: async (...inputs) => (await loading).beforeTool(...inputs),
      afterTool: async (...inputs) => (await loading).afterTool(...inputs),
    },
    runEnded: async (...inputs) => (await loading).runEnded(...inputs),
    close: () => workspace.close(),
  };
}

async function wasmTools(settings: Settings): Promise<Tool[]> {
  if (!settings.wasmTools) return [];
  const { wasmTool } = await import("../extensions/wasm/tool.js");
  return Object.entries(settings.wasmTools).map(([name, { file, timeoutSec, ...definition }]) =>
    wasmTool(file, { ...definition, name, timeoutMs: timeoutSec && timeoutSec * 1000 }),
  );
}
