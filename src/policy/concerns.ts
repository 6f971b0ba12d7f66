import type { Action } from "../core/run.js";
import type { Effect } from "../core/tool.js";
import type { Workspace } from "../core/workspace.js";
import type { Permissions } from "./types.js";

/** A reason not to simply run a call. */
export interface Concern {
  decision: "ask" | "deny";
  reason: string;
  question: string;
  /** What the model can do when no one can be asked. */
  instead: string;
  /** What an answer of `always` is stored under. */
  key: string;
  /** Approval lifts the sandbox for the call. */
  widens?: boolean;
}

const LEAVE_IT = "Find a safer way, or tell the user what is left for them to do.";
const ASKS_FOR_ALL = "Every change needs approval in this session.";
const BEYOND_SANDBOX = "That job was given more than the sandbox allows, and may run what it is sent.";
const UNCONFINED = "No sandbox confines commands on this machine.";
const UNCONFINED_READ = "It may read beyond the project, and no sandbox hides credentials from it on this machine.";

function denial(reason: string): Concern {
  return { decision: "deny", reason, question: "", instead: "", key: "" };
}

function asking(question: string, reason: string, key: string, more?: Partial<Concern>): Concern {
  return { decision: "ask", question, reason, key, instead: LEAVE_IT, ...more };
}

const PLANNING = denial("Plan mode is on, so nothing may be changed yet. Read what you need, then answer with a plan.");

const SEALED = denial("This agent may only read. Report what you found, and what you could not do.");

/** A read-only sub-agent's workspace, which no approval widens. */
export function isSealed(workspace: Workspace): boolean {
  return workspace.granting("everything").mode !== "danger-full-access";
}

export async function concernsOf(action: Action, workspace: Workspace, permissions: Permissions): Promise<Concern[]> {
  const { planning, approval } = permissions;
  const asksForAll = approval === "untrusted";

  function aboutPath(operation: "read" | "write", path: string): Concern[] {
    if (planning && operation === "write") return [PLANNING];
    const { decision, reason } = workspace.access(operation, path);
    if (decision === "deny" || (decision === "ask" && isSealed(workspace))) return [denial(reason)];
    if (decision === "allow" && (operation === "read" || !asksForAll)) return [];
    const question = `${operation === "read" ? "Read" : "Change"} ${path}?`;
    const key = `${operation} ${workspace.resolve(path)}`;
    const isMisplaced = operation === "write" && workspace.mode === "workspace-write";
    const instead = isMisplaced ? "Use a path inside the project, or tell the user what is left to do." : LEAVE_IT;
    return [
      decision === "ask"
        ? asking(question, reason, `${key} unconfined`, { widens: true, instead })
        : asking(question, ASKS_FOR_ALL, key),
    ];
  }

  function about(effect: Effect): Concern[] | Promise<Concern[]> {
    switch (effect.kind) {
      case "read":
      case "write":
        return aboutPath(effect.kind, effect.path);
      case "exec":
        return aboutCommand(effect, workspace, permissions);
      case "net":
        if (!asksForAll && (workspace.network || workspace.mode === "danger-full-access")) return [];
        return [
          asking(`Contact ${effect.host}?`, `It contacts ${effect.host}.`, `host ${effect.host}`, {
            instead: "Go on without it, or tell the user that it needs --network.",
          }),
        ];
      case "opaque":
        if (planning) return [PLANNING];
        if (effect.approval === "allow" && !asksForAll) return [];
        return [
          asking(
            `Run ${action.call.name}?`,
            "This tool runs outside the sandbox, and does not say what it changes.",
            `tool ${action.tool.name} ${action.tool.title?.(action.input) ?? ""}`.trim(),
          ),
        ];
      case "agent":
        return [];
    }
  }
  return (await Promise.all(action.effects.map(about))).flat();
}

async function aboutCommand(
  effect: Effect & { kind: "exec" },
  workspace: Workspace,
  permissions: Permissions,
): Promise<Concern[]> {
  const { command, escalate, shell, job } = effect;
  const { examineCommand, locationOf } = await import("./judge.js");
  const findings = examineCommand(command, permissions.rules, locationOf(effect, workspace));
  const denied = findings.find(({ decision }) => decision === "deny");
  if (denied) return [denial(`${denied.reason} No approval can allow this, so do not try it another way.`)];
  if (permissions.planning && findings.some(({ readOnly }) => !readOnly)) return [PLANNING];

  const question = job === undefined ? "Run this command?" : `Give job ${job} this input?`;
  const concerns = findings
    .filter(({ decision }) => decision === "ask")
    .map(({ reason, key }) => asking(question, reason, key));
  const receiver = workspace.jobs().find(({ id }) => id === job);
  if (receiver && isSealed(workspace)) return [SEALED];
  if (receiver?.granted)
    concerns.push(asking(question, BEYOND_SANDBOX, `input ${JSON.stringify([receiver.command, command])}`));
  const isConfined = workspace.mode !== "danger-full-access";
  const changes = findings.filter(
    ({ decision, readOnly, isVouchedFor }) => decision === "allow" && !readOnly && !isVouchedFor,
  );
  if (changes.length > 0) {
    const lacksSandbox = isConfined && (await workspace.confinement()).backend === "none";
    if (lacksSandbox && isSealed(workspace)) return [SEALED];
    const instead =
      "Use the file tools, or tell the user to install a sandbox or to pass --sandbox danger-full-access.";
    if (lacksSandbox) concerns.push(...changes.map(({ key }) => asking(question, UNCONFINED, key, { instead })));
    else if (permissions.approval === "untrusted")
      concerns.push(...changes.map(({ key }) => asking(question, ASKS_FOR_ALL, key)));
  }
  const reading = findings.filter(
    ({ decision, readOnly, paths }) => decision === "allow" && readOnly && paths.length > 0,
  );
  if (reading.length > 0 && isConfined && (await workspace.confinement()).backend === "none") {
    const { readsBeyondProject } = await import("./unconfined-reads.js");
    for (const { paths, key } of reading) {
      if (!(await readsBeyondProject(paths, workspace))) continue;
      if (isSealed(workspace)) return [SEALED];
      concerns.push(
        asking(question, UNCONFINED_READ, key, { instead: "Use the file tools, which keep secrets hidden." }),
      );
    }
  }
  if (escalate?.trim() && isConfined) {
    if (isSealed(workspace)) return [SEALED];
    const instead =
      "Run it without `escalate` if it can work inside the sandbox; otherwise tell the user what it needs.";
    concerns.push(
      asking(
        "Run this command outside the sandbox?",
        `The model asks to leave the sandbox: ${JSON.stringify(escalate.trim())}.`,
        `unconfined ${JSON.stringify([shell?.cwd ?? workspace.cwd, command, ...(shell?.variables ? [shell.variables] : [])])}`,
        { widens: true, instead },
      ),
    );
  }
  return concerns;
}
