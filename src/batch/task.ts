import * as v from "valibot";

export const MAX_TASKS = 10_000;

const WHOLE = "a whole number above 0";
const SECONDS = "a number of seconds above 0";

const whole = v.optional(v.pipe(v.number(WHOLE), v.safeInteger(WHOLE), v.minValue(1, WHOLE)));

/** Each has the meaning of the setting with its name. */
export const Budget = v.object({
  maxTurns: whole,
  maxTokens: whole,
  maxToolCalls: whole,
  maxAttempts: whole,
  maxTime: v.optional(v.pipe(v.number(SECONDS), v.finite(SECONDS), v.gtValue(0, SECONDS))),
});

export type Budget = v.InferOutput<typeof Budget>;

export const BUDGET_KEYS = Object.keys(Budget.entries) as (keyof Budget)[];

const ID = "a name for a branch: up to 80 letters, digits, dots, dashes and underscores";

export const TaskId = v.pipe(
  v.string(ID),
  v.regex(/^(?!.*(\.\.|\.$|\.lock$))[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,79}$/u, ID),
);

export interface Task {
  id: string;
  prompt: string;
  /** A URL, or a path from the batch file's folder. */
  repo?: string;
  verify?: string;
  budget: Budget;
  after: string[];
  line: number;
}

export interface Mistake {
  line: number;
  text: string;
}

/** A batch file, parsed but not yet checked. */
export interface Written {
  entries: { line: number; value: unknown }[];
  mistakes: Mistake[];
}

/** How a task ended. `status` is its outcome's, or `blocked` if a task before it is not done. */
export interface TaskResult {
  id: string;
  status: string;
  /** The final answer, or why there is none. */
  text: string;
  branch?: string;
  commit?: string;
  worktree?: string;
  session?: string;
  worker?: string;
  /** Its branch holds nothing of its own. */
  unchanged?: boolean;
  /** It was done by an earlier run of the batch. */
  earlier?: boolean;
}

export function branchOf({ id }: { id: string }): string {
  return `cinch/${id}`;
}
