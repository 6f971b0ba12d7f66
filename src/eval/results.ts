import { statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { CinchError } from "../core/errors.js";
import type { Usage } from "../core/model.js";
import { readDocument } from "../settings/documents.js";
import { writeAtomically } from "../workspace/files.js";
import { chanceOfSplit, passInterval } from "./statistics.js";

export const RESULTS_VERSION = 1;
export const RESULTS_FILE = "results.json";

const Counts = v.record(v.string(), v.number());
/** The prompt tokens after a task's first request, those that were cached, and those that the server gave no count for. */
const CacheUse = v.object({ tokens: v.number(), cached: v.number(), estimated: v.number() });

const TaskResult = v.object({
  id: v.string(),
  language: v.optional(v.string()),
  passed: v.boolean(),
  status: v.string(),
  /** The limit that was reached, or the error. */
  detail: v.optional(v.string()),
  answer: v.string(),
  seconds: v.number(),
  /** The rest is known only of Cinch's own runs. */
  turns: v.optional(v.number()),
  usage: v.optional(
    v.object({
      inputTokens: v.number(),
      outputTokens: v.number(),
      cachedTokens: v.optional(v.number()),
      outputMs: v.optional(v.number()),
    } satisfies Record<keyof Usage, unknown>),
  ),
  cache: v.optional(CacheUse),
  /** Slips that were put right without asking the model, by kind. */
  repairs: v.optional(Counts),
  /** Slips that could not be repaired, by kind. */
  slips: v.optional(Counts),
  session: v.optional(v.string()),
});

const Results = v.object({
  version: v.literal(RESULTS_VERSION),
  startedAt: v.string(),
  /** What was measured: the suite, the agent or model, and the settings that bear on a result. */
  setup: v.record(v.string(), v.unknown()),
  tasks: v.array(TaskResult),
});

export type CacheUse = v.InferOutput<typeof CacheUse>;
export type TaskResult = v.InferOutput<typeof TaskResult>;
export type Results = v.InferOutput<typeof Results>;
export type Attempt = Omit<TaskResult, "id" | "language" | "passed" | "seconds">;

export interface Summary {
  tasks: number;
  passed: number;
  rate: number;
  interval: [number, number];
  /** Runs that ended `done` although their check fails. */
  falselyDone: number;
  seconds: number;
  /** The mean. */
  secondsPerTask: number;
  /** All the time, failed tasks' too, over those that passed. None counts as one. */
  secondsPerSolved: number;
  cache: CacheUse;
  inputTokens: number;
  outputTokens: number;
  repairs: number;
  slips: number;
}

export interface Comparison {
  /** Each over the tasks that both runs have. */
  summaries: [Summary, Summary];
  tasks: { id: string; passed: [boolean, boolean] }[];
  onlyFirst: number;
  onlySecond: number;
  pValue: number;
  /** Tasks that one of the runs lacks. */
  leftOut: number;
}

export function total(counts: Record<string, number> = {}): number {
  return Object.values(counts).reduce((sum, amount) => sum + amount, 0);
}

export function summarize(tasks: TaskResult[]): Summary {
  const sum = (amount: (task: TaskResult) => number | boolean | undefined): number =>
    tasks.reduce((soFar, task) => soFar + Number(amount(task) ?? 0), 0);
  const passed = sum((task) => task.passed);
  const seconds = sum((task) => task.seconds);
  return {
    tasks: tasks.length,
    passed,
    rate: passed / Math.max(1, tasks.length),
    interval: passInterval(passed, tasks.length),
    falselyDone: sum((task) => task.status === "done" && !task.passed),
    seconds: Math.round(seconds),
    secondsPerTask: Math.round((10 * seconds) / Math.max(1, tasks.length)) / 10,
    secondsPerSolved: Math.round(seconds / Math.max(1, passed)),
    cache: {
      tokens: sum((task) => task.cache?.tokens),
      cached: sum((task) => task.cache?.cached),
      estimated: sum((task) => task.cache?.estimated),
    },
    inputTokens: sum((task) => task.usage?.inputTokens),
    outputTokens: sum((task) => task.usage?.outputTokens),
    repairs: sum((task) => total(task.repairs)),
    slips: sum((task) => total(task.slips)),
  };
}

export function compare(first: Results, second: Results): Comparison {
  const others = new Map(second.tasks.map((task) => [task.id, task]));
  const pairs = first.tasks.flatMap((task): [TaskResult, TaskResult][] => {
    const other = others.get(task.id);
    return other ? [[task, other]] : [];
  });
  if (pairs.length === 0) throw new CinchError("usage", "The two runs have no task in common.");
  const onlyFirst = pairs.filter(([one, other]) => one.passed && !other.passed).length;
  const onlySecond = pairs.filter(([one, other]) => !one.passed && other.passed).length;
  return {
    summaries: [summarize(pairs.map(([one]) => one)), summarize(pairs.map(([, other]) => other))],
    tasks: pairs.map(([one, other]) => ({ id: one.id, passed: [one.passed, other.passed] })),
    onlyFirst,
    onlySecond,
    pValue: chanceOfSplit(onlyFirst, onlySecond),
    leftOut: first.tasks.length + second.tasks.length - 2 * pairs.length,
  };
}

export function resultsAsJson({ tasks, ...head }: Results): string {
  return `${JSON.stringify({ ...head, summary: summarize(tasks), tasks }, null, 2)}\n`;
}

export function saveResults(folder: string, results: Results): Promise<void> {
  return writeAtomically(join(folder, RESULTS_FILE), Buffer.from(resultsAsJson(results)));
}

/** Reads a results file, or the one in a run's folder. */
export function readResults(path: string): Results {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, RESULTS_FILE) : path;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Results), readDocument(file));
  if (parsed.success) return parsed.output;
  throw new CinchError("config", `${file} does not hold results that this version of Cinch can read.`, {
    fix: "Name a folder or file that `cinch eval` wrote.",
  });
}
