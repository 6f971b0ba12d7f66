import { type ChildProcess, execFile, type SpawnOptions, spawn } from "node:child_process";
import { resolve, win32 } from "node:path";
import { variableOf } from "./environment.js";
import { findProgram, searchFolders, windowsProgram } from "./paths.js";

const WINDOWS = process.platform === "win32";

/**
 * `spawn` with what Windows needs. There a bare name would be looked for in the working folder first, where a project
 * could have put a `git.exe`, and npm's programs are batch files, which only cmd can run.
 */
export function startProgram([name = "", ...args]: readonly string[], options: SpawnOptions): ChildProcess {
  if (!WINDOWS) return spawn(name, args, options);
  const { env = process.env, cwd = "." } = options;
  const path = resolve(String(cwd), name);
  const found = /[\\/]/.test(name)
    ? findProgram(win32.basename(path), [win32.dirname(path)])
    : findProgram(name, searchFolders(variableOf(env, "PATH")));
  // Detaching would open a console, and free the child from the job that ends it with Cinch.
  const hidden = { ...options, detached: false, windowsHide: true };
  // One that was not found fails in the usual way.
  if (!found || !/\.(?:cmd|bat)$/i.test(found))
    return spawn(found ?? windowsProgram(`missing\\${win32.basename(name)}`), args, hidden);
  const { line, variables } = batchCommand([found, ...args]);
  return spawn(windowsProgram("cmd.exe"), ["/d", "/v:off", "/s", "/c", line], {
    ...hidden,
    env: { ...env, ...variables },
    windowsVerbatimArguments: true,
  });
}

/** Each word travels in a variable, whose value cmd does not expand again, and stays inside quotes however often it is read. */
export function batchCommand(words: readonly string[]): { line: string; variables: Record<string, string> } {
  if (words.some((word) => /[\r\n]/.test(word)))
    throw new Error(`${words[0]} is a batch file, so no argument can hold a line break`);
  const quoted = words.map((word) => `"${word.replace(/(\\*)("|$)/g, "$1$1$2$2")}"`);
  const variables = Object.fromEntries(quoted.map((word, index) => [`CINCH_WORD_${index}`, word]));
  return { line: `"%${Object.keys(variables).join("% %")}%"`, variables };
}

/** Signals a process that was started detached, and all that it started. On Windows it ends them. False if none was left. */
export function signalTree(pid: number, signal: NodeJS.Signals): boolean {
  if (WINDOWS) {
    execFile(windowsProgram("taskkill.exe"), ["/pid", String(pid), "/t", "/f"], { windowsHide: true }, (failed) => {
      if (failed) signalProcess(pid, "SIGKILL");
    });
    return true;
  }
  return signalProcess(-pid, signal);
}

export function hasMembers(group: number): boolean {
  return !WINDOWS && signalProcess(-group, 0);
}

function signalProcess(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}
