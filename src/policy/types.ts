import type { Verdict } from "../core/workspace.js";

export type ApprovalPolicy = "untrusted" | "on-request" | "on-failure" | "never";

/** A verdict for every command that starts with these words. */
export interface Rule {
  prefix: string[];
  decision: Verdict["decision"];
  reason?: string;
  /** Commands that the rule must match, and must not. Checked when it is loaded. */
  match?: string[];
  notMatch?: string[];
}

export interface CommandVerdict extends Verdict {
  readOnly: boolean;
}

/** Where answers of `always` are kept. The keys are the policy's own. */
export interface Approvals {
  list(): readonly string[];
  add(key: string): void;
}

/** Read afresh for each call, so a front end can change it during a run. */
export interface Permissions {
  readonly approval: ApprovalPolicy;
  /** Plan mode: whatever does more than read is refused. */
  readonly planning: boolean;
  readonly rules: readonly Rule[];
  readonly always: Approvals;
}
