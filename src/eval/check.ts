import { rmSync } from "node:fs";
import { join } from "node:path";
import { workspaceFor } from "../batch/confined.js";
import type { Host } from "../cli/host.js";
import type { Settings } from "../config/settings.js";
import { CinchError } from "../core/errors.js";
import { headAndTail } from "../core/text.js";
import { layOver, withScratch } from "./scratch.js";
import type { EvalTask } from "./task.js";

/** What every task of a run shares. `settings.hiddenPaths` covers the suite. */
export interface Bench {
  host: Host;
  settings: Settings;
  signal: AbortSignal;
}

export interface CheckResult {
  passed: boolean;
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

/** Lays the hidden files over the agent's result and runs the check. It runs the agent's code, so it is confined. */
export async function runCheck(bench: Bench, task: EvalTask, folder: string, answer: string): Promise<CheckResult> {
  const { host, settings, signal } = bench;
  layOver(folder, task.check.files);
  const env = { ...host.env, ANSWER: headAndTail(answer.replaceAll("\0", ""), ANSWER_CHARACTERS) };
  const workspace = workspaceFor({ ...host, cwd: folder, root: folder, env }, settings);
  try {
    const timeoutMs = task.check.timeoutSec * 1000;
    const { status, exitCode, output } = await workspace.exec(task.check.command, { timeoutMs, signal });
    signal.throwIfAborted();
    return {
      passed: status === "exited" && exitCode === 0,
      output: status === "timed-out" ? `${output}\nThe check ran out of time.\n` : output,
    };
  } finally {
    await workspace.close();
  }
}

/** A missing compiler would otherwise be counted against the model. */
export function requirePrograms({ host, settings, signal }: Bench, tasks: EvalTask[]): Promise<void> {
  return withScratch(async (folder) => {
    const workspace = workspaceFor({ ...host, cwd: folder, root: folder }, settings);
    try {
      for (const [language, program] of Object.entries(PROGRAMS)) {
        if (!tasks.some((task) => task.language === language)) continue;
        const { exitCode } = await workspace.exec(`command -v ${program}`, { signal });
        signal.throwIfAborted();
        if (exitCode === 0) continue;
        throw new CinchError("usage", `The ${language} tasks need ${program}, which was not found.`, {
          fix: "Install it, or choose other tasks with --task.",
        });
      }
    } finally {
      await workspace.close();
    }
  });
}

/** What is wrong with the task itself, if its check passes at the start or fails on the reference solution. */
export async function faultOf(bench: Bench, task: EvalTask): Promise<string | undefined> {
  const atStart = await withScratch((folder) => {
    layOver(folder, task.files);
    return runCheck(bench, task, folder, "");
  });
  if (atStart.passed) return "the check passes at the start";
  const solved = await withScratch((folder) => {
    layOver(folder, [...task.files, ...task.reference.files]);
    for (const path of task.reference.removes) rmSync(join(folder, path), { recursive: true, force: true });
    return runCheck(bench, task, folder, task.reference.answer);
  });
  return solved.passed ? undefined : `the check fails on the reference solution\n${headAndTail(solved.output, 2000)}`;
}
