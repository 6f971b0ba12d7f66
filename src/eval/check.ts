import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { confined } from "../app/confined.js";
import { CinchError } from "../core/errors.js";
import { headAndTail } from "../core/text.js";
import type { Host } from "../settings/host.js";
import type { Settings } from "../settings/settings.js";
import { findProgram, searchFolders } from "../workspace/paths.js";
import { layOver, withProject } from "./scratch.js";
import { takeSourceFiles } from "./source-files.js";
import type { EvalTask } from "./task.js";

/** What every task of a run shares. `settings.hiddenPaths` covers the suite. */
export interface Bench {
  host: Host;
  settings: Settings;
  signal: AbortSignal;
}

export interface CheckResult {
  passed: boolean;
  timedOut?: boolean;
  output: string;
}

/** An environment variable holds 128 KiB at most, and no NUL. */
const ANSWER_CHARACTERS = 30_000;

const PROGRAMS: Record<string, string> = {
  cpp: "cmake",
  go: "go",
  java: "java",
  javascript: "node",
  python: "python3",
  rust: "cargo",
};

/**
 * The bench, moved to a task's project. Go gets a lasting build cache, or each task would compile the standard library
 * again. Agents and checks have one each, so that neither reads or plants anything in the other's.
 */
export function benchIn(
  { host, settings, signal }: Bench,
  task: Pick<EvalTask, "language">,
  project: string,
  user: "agent" | "check",
): Bench {
  const there = { ...host, cwd: project, root: project, confirm: undefined };
  if (task.language !== "go") return { host: there, settings, signal };
  const cache = join(host.dataFolder, "go-caches", user);
  mkdirSync(cache, { recursive: true });
  return {
    host: { ...there, env: { ...host.env, GOCACHE: cache } },
    settings: { ...settings, writableRoots: [...(settings.writableRoots ?? []), cache] },
    signal,
  };
}

/** Runs a command in the bench's folder. It runs code that nobody has read, so it is confined. */
export async function runConfined(
  { host, settings, signal }: Bench,
  command: string,
  seconds: number,
): Promise<CheckResult> {
  const { status, exitCode, output } = await confined(host, settings, (workspace) =>
    workspace.exec(command, { timeoutMs: seconds * 1000, signal }),
  );
  signal.throwIfAborted();
  return { passed: status === "exited" && exitCode === 0, timedOut: status === "timed-out", output };
}

/**
 * Checks the files in the folder `result`, with the hidden ones laid over them. That is done in a fresh copy, which no
 * process that the agent left behind can reach.
 */
export function runCheck(bench: Bench, task: EvalTask, result: string, answer: string): Promise<CheckResult> {
  const { command, files, timeoutSec, sourceOnly } = task.check;
  return withProject(task, sourceOnly ? task.files : [{ from: result, to: "." }], async (project) => {
    if (sourceOnly) await takeSourceFiles(project, result, task.verify ?? "");
    layOver(project, files);
    const there = benchIn(bench, task, project, "check");
    const env = { ...there.host.env, ANSWER: headAndTail(answer.replaceAll("\0", ""), ANSWER_CHARACTERS) };
    const checked = await runConfined({ ...there, host: { ...there.host, env } }, command, timeoutSec);
    return checked.timedOut ? { ...checked, output: `${checked.output}\nThe check ran out of time.\n` } : checked;
  });
}

/** A missing compiler or test runner would otherwise be counted against the model. */
export function requirePrograms({ host: { env }, settings }: Bench, tasks: EvalTask[]): void {
  const online = tasks.find(({ check }) => check.downloads);
  if (online && !settings.network && settings.sandbox !== "danger-full-access") {
    throw new CinchError("usage", `The check of ${online.id} downloads its test runner.`, {
      fix: "Add --network, or choose other tasks with --task.",
    });
  }
  for (const [language, program] of Object.entries(PROGRAMS)) {
    const isNeeded = tasks.some((task) => task.language === language);
    if (!isNeeded || findProgram(program, searchFolders(env.PATH))) continue;
    throw new CinchError("usage", `The ${language} tasks need ${program}, which was not found.`, {
      fix: "Install it, or choose other tasks with --task.",
    });
  }
}

/** What is wrong with the task itself, if its check passes at the start or fails on the reference solution. */
export async function faultOf(bench: Bench, task: EvalTask): Promise<string | undefined> {
  const atStart = await withProject(task, task.files, (project) => runCheck(bench, task, project, ""));
  if (atStart.passed) return "the check passes at the start";
  const solved = await withProject(task, [...task.files, ...task.reference.files], (folder) => {
    for (const path of task.reference.removes) rmSync(join(folder, path), { recursive: true, force: true });
    return runCheck(bench, task, folder, task.reference.answer);
  });
  return solved.passed ? undefined : `the check fails on the reference solution\n${headAndTail(solved.output, 2000)}`;
}
