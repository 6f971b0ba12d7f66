import { basename } from "node:path";
import type { SandboxMode, Verdict } from "../core/workspace.js";
import { comparable } from "./path-spellings.js";
import { type Zone, zoneOf } from "./zones.js";

/** What one view of a workspace may do. */
export interface Rights {
  mode: SandboxMode;
  network: boolean;
  /** The user approved this call, so nothing needs asking. */
  approved?: boolean;
  /** A read-only view, which no approval widens. */
  sealed?: boolean;
}

const ENV_FILE = /^\.env(rc)?(\.|$)|\.env$/i;
const ENV_TEMPLATE = /(^|\.)(example|sample|template|dist|defaults)(\.|$)/i;
/** Holds the variables of Cinch itself, keys included. */
const PROCESS_FILE = /^\/proc\/\d+(\/|$)/;
/** Windows ignores dots and spaces at the end of a name, and knows `.git` as `git~1` too. */
const CONTROL_FOLDER = /[\\/](\.git|git~1|\.cinch|cinch~1)[. ]*([\\/:]|$)/i;

const ALLOWED: Verdict = { decision: "allow", reason: "The sandbox allows it." };
const HIDDEN: Verdict = {
  decision: "deny",
  reason: "It is hidden, because it may hold credentials or Cinch's own state.",
};

export function mayRead(zones: readonly Zone[], rights: Rights, path: string): Verdict {
  const { kind } = zoneOf(zones, path);
  if (kind === "hidden" || PROCESS_FILE.test(path)) return HIDDEN;
  if (rights.approved) return ALLOWED;
  const name = comparable(basename(path));
  if (ENV_FILE.test(name) && !ENV_TEMPLATE.test(name)) return { decision: "ask", reason: "It may hold secrets." };
  if (kind !== "outside" || rights.mode === "danger-full-access") return ALLOWED;
  return { decision: "ask", reason: "Reading is confined to the project." };
}

export function mayWrite(zones: readonly Zone[], rights: Rights, path: string): Verdict {
  const zone = zoneOf(zones, path);
  if (rights.sealed) return { decision: "deny", reason: "This agent may only read." };
  if (zone.kind === "hidden") return HIDDEN;
  if (rights.mode === "danger-full-access" && !rights.approved) return ALLOWED;
  if (zone.kind === "protected" || CONTROL_FOLDER.test(comparable(path).slice(comparable(zone.path).length))) {
    return { decision: "deny", reason: "It is protected, because it decides what runs outside the sandbox." };
  }
  if (rights.approved) return ALLOWED;
  if (rights.mode === "read-only") return { decision: "ask", reason: "The sandbox is read-only." };
  return zone.kind === "writable" ? ALLOWED : { decision: "ask", reason: "It is outside the project." };
}
