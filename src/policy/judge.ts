import type { CommandVerdict, Rule } from "./types.js";

export function judgeCommand(_command: string, _rules: readonly Rule[] = []): CommandVerdict {
  return { decision: "allow", readOnly: false, reason: "PLACEHOLDER" };
}

/** Whether some part of the command is git changing its repository, which then must be writable. */
export function changesGit(_command: string): boolean {
  return true; // PLACEHOLDER
}

/** What is wrong with a rule, such as an example of its own that it does not match. */
export function ruleProblem(_rule: Rule): string | undefined {
  return undefined; // PLACEHOLDER
}
