import type { Settings } from "../config/settings.js";
import type { Model } from "../core/model.js";
import type { Outcome } from "../core/outcome.js";
import type { Tool } from "../core/tool.js";
import type { Workspace } from "../core/workspace.js";
import type { Hooks } from "../dispatch/hooks.js";
import type { Host } from "./host.js";

/** A slash command that a Markdown file or a skill defines. */
export interface PromptCommand {
  /** Without the slash, such as `fix-issue` or `skill:release`. */
  name: string;
  description: string;
  /** The request to send. */
  expand(argumentText: string): string;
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
  commands(): PromptCommand[];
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
export function loadExtensions(_inputs: ExtensionInputs): Extensions {
  // PLACEHOLDER
  return {
    tools: async () => [],
    hooks: {},
    commands: () => [],
    servers: () => [],
    async runEnded() {},
    async close() {},
  };
}
