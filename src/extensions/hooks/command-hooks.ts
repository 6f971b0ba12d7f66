import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { explain } from "../../core/errors.js";
import type { Outcome } from "../../core/outcome.js";
import { quoted, quotedForPowerShell } from "../../core/quoting.js";
import { headAndTail, oneLine } from "../../core/text.js";
import type { ToolResult } from "../../core/tool.js";
import type { CommandResult, Workspace } from "../../core/workspace.js";
import type { ComingCall } from "../../dispatch/hooks.js";
import { FINDER, underlyingCall } from "../mcp/names.js";

const DEFAULT_SECONDS = 30;
const LONGEST_FEEDBACK = 4000;

export interface HookSettings {
  event: "before_tool" | "after_tool" | "run_end";
  command: string;
  /** Without it, every tool. */
  tools?: string[];
  timeoutSec?: number;
  /** `false` runs it unconfined. */
  sandbox?: boolean;
}

export interface CommandHooks {
  beforeTool(call: ComingCall, signal: AbortSignal): Promise<{ deny: string } | undefined>;
  afterTool(call: ComingCall, result: ToolResult, signal: AbortSignal): Promise<ToolResult | undefined>;
  runEnded(outcome: Outcome, sessionId: string): Promise<void>;
}

interface Report {
  passed: boolean;
  /** Names the hook, and says how it ended and what it printed. Empty when it passed in silence. */
  text: string;
}

/** Hooks mostly run a project's scripts, which the agent can edit, so they are confined as its own commands are. */
export function commandHooks(
  all: readonly HookSettings[],
  workspace: Workspace,
  notify: (text: string) => void,
): CommandHooks {
  const matching = (event: HookSettings["event"], tool?: string): HookSettings[] =>
    all.filter(
      (hook) => hook.event === event && (!tool || (hook.tools?.some((pattern) => fits(tool, pattern)) ?? true)),
    );
  const absolute = (paths: readonly string[]): string[] => [
    ...new Set(paths.map((path) => resolve(workspace.cwd, path))),
  ];
  const about = ({ name, arguments: given, effects }: ComingCall): object => ({
    tool: name,
    arguments: given,
    effects,
  });

  return {
    async beforeTool(made, signal) {
      const call = underlyingCall(made);
      const paths = absolute(call.effects.flatMap((effect) => ("path" in effect ? effect.path : [])));
      for (const hook of matching("before_tool", call.name)) {
        const { passed, text } = await runHook(hook, about(call), paths, workspace, signal);
        if (!passed) return { deny: text };
      }
      return undefined;
    },
    async afterTool(made, result, signal) {
      if (result.isError) return undefined;
      const call = underlyingCall(made);
      const { content, changed = [] } = result;
      const feedback: string[] = [];
      for (const hook of matching("after_tool", call.name)) {
        const input = { ...about(call), result: content, changed };
        const { passed, text } = await runHook(hook, input, absolute(changed).filter(existsSync), workspace, signal);
        if (text) feedback.push(text);
        if (!passed && !signal.aborted) notify(oneLine(text, 200));
      }
      return { ...result, content: [content, ...feedback].join("\n") };
    },
    async runEnded(outcome, sessionId) {
      for (const hook of matching("run_end")) {
        const paths = absolute(outcome.changed).filter(existsSync);
        const { text } = await runHook(hook, { sessionId, outcome }, paths, workspace);
        if (text) notify(text);
      }
    },
  };
}

/** The names under `tools` that no tool has. A guard with a misspelt one would be off without a word. */
export function unknownTools(hooks: readonly HookSettings[], known: readonly string[]): string[] {
  const patterns = hooks.flatMap(({ tools = [] }) => tools);
  return patterns.filter((pattern) => !/^mcp(__|\*?$)/i.test(pattern) && !known.some((name) => fits(name, pattern)));
}

function fits(tool: string, pattern: string): boolean {
  const [name, wanted] = [tool.toLowerCase(), pattern.toLowerCase() === FINDER ? `${FINDER}*` : pattern.toLowerCase()];
  return wanted.endsWith("*") ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
}

async function runHook(
  { event, command, timeoutSec = DEFAULT_SECONDS, sandbox = true }: HookSettings,
  input: object,
  paths: readonly string[],
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<Report> {
  const subject = `The hook "${oneLine(command, 60)}"`;
  try {
    const file = await workspace.keep(`${JSON.stringify({ event, cwd: workspace.cwd, ...input })}\n`);
    const allowed = sandbox ? workspace : workspace.granting("everything");
    const timeoutMs = timeoutSec * 1000;
    const result = await allowed.exec(scriptFor(command, file, paths, workspace), { signal, timeoutMs });
    const said = headAndTail([result.output, ...(result.warnings ?? [])].join("\n").trim(), LONGEST_FEEDBACK);
    const problem = problemOf(result, timeoutSec, allowed);
    if (!problem && !said) return { passed: true, text: "" };
    return { passed: !problem, text: `${subject} ${problem ?? "said"}${said ? `:\n${said}` : "."}` };
  } catch (error) {
    return { passed: false, text: `${subject} did not run. ${explain(error)}` };
  }
}

function problemOf({ status, exitCode }: CommandResult, timeoutSec: number, { mode }: Workspace): string | undefined {
  if (status === "timed-out") return `was ended after ${timeoutSec} s`;
  if (status === "cancelled") return "was cancelled";
  if (exitCode === 0) return undefined;
  // A script that is kept beside the user's configuration is hidden in there.
  const mayBeHidden = (exitCode === 126 || exitCode === 127) && mode !== "danger-full-access";
  return `exited with code ${exitCode}${mayBeHidden ? " inside the sandbox, which sandbox = false lifts" : ""}`;
}

/** The command, in the project's root, with the file as its standard input and the paths as its arguments. */
function scriptFor(command: string, input: string, paths: readonly string[], { shell, root }: Workspace): string {
  if (shell === "powershell")
    return `Set-Location -LiteralPath ${quotedForPowerShell(root)}; Get-Content -Raw -LiteralPath ${quotedForPowerShell(input)} | ${command}`;
  return `cd ${quoted(root)} || exit; exec <${quoted(input)}; set -- ${paths.map(quoted).join(" ")}; ${command}`;
}
