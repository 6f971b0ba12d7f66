import type { ChildProcess } from "node:child_process";
import { closeSync, existsSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CinchError, messageOf, systemCode } from "../core/errors.js";
import type { Environment } from "./environment.js";
import type { OpenPipe } from "./output-pipe.js";
import { hasMembers, signalTree, startProgram } from "./programs.js";
import type { Scratch } from "./scratch.js";

export const MAX_STARTS = 8;
const GRACE_MS = 1000;
const POLL_MS = 50;

export interface Launch {
  argv: string[];
  env: Environment;
  /**
   * The program outlives the shell for as long as anything that the shell started. It writes the shell's exit code
   * to descriptor 3, with a `+` if something still runs, and `"child-pid": N` to descriptor 4.
   */
  supervised?: boolean;
  hasInput?: boolean;
  /** What the launcher itself prints at every start. */
  noise?: RegExp;
  /** The whole output of a launcher that lost a race with the file system. The command never ran. */
  falseStart?: RegExp;
}

interface Exit {
  code: number;
  leftRunning: boolean;
}

export interface ProcessGroup {
  pid: number;
  input?: Socket;
  /** Settles when the shell has exited and its output so far has been read. */
  exited: Promise<Exit>;
  /** Settles after that, when nothing of the group is left. */
  ended: Promise<void>;
  /** Asks the group to end, and after a second insists. */
  stop(): Promise<void>;
  /** Lets the program exit while the group still runs. */
  unref(): void;
}

export interface SpawnContext {
  cwd: string;
  scratch: Scratch;
  openPipe: OpenPipe;
}

/** Starts a program in a session of its own, with no terminal. */
export async function startGroup(
  launch: Launch,
  { cwd, scratch, openPipe }: SpawnContext,
  onData: (chunk: Buffer) => void,
): Promise<ProcessGroup> {
  const pipe = await openPipe(onData);
  const child = await spawnDetached(launch, cwd, pipe?.descriptor);
  const pid = child.pid as number;
  const release = scratch.reapOnExit(pid);
  const [input, stdout, stderr, status, info] = child.stdio as (Socket | null | undefined)[];
  const streams = [pipe?.reader, input, stdout, stderr, status, info].flatMap((stream) => stream ?? []);
  // A program may stop reading at any time.
  input?.on("error", () => {});
  for (const stream of [stdout, stderr]) stream?.on("data", onData);

  let innerGroup: number | undefined;
  info?.on("data", (chunk: Buffer) => {
    innerGroup ??= Number(/"child-pid": *(\d+)/.exec(chunk.toString())?.[1]) || undefined;
  });

  const programExit = new Promise<Exit>((resolve) => {
    child.on("exit", (code, signal) => {
      const leftRunning = !launch.supervised && hasMembers(pid);
      resolve({ code: code ?? 128 + (signal ? constants.signals[signal] : 0), leftRunning });
    });
  });
  const reportedExit = new Promise<Exit>((resolve) => {
    status?.once("data", (chunk: Buffer) => {
      resolve({ code: Number.parseInt(chunk.toString(), 10), leftRunning: chunk.includes("+") });
    });
  });

  const exited = Promise.race([programExit, reportedExit]).then((exit) => drained().then(() => exit));

  let killed = false;
  let over = false;
  const ended = programExit.then(async ({ leftRunning }) => {
    // A group of zombies that nobody collects still takes signals, so a kill is trusted to have worked.
    while (leftRunning && !killed && hasMembers(pid)) await new Promise((wake) => setTimeout(wake, POLL_MS).unref());
    over = true;
    release();
    await Promise.all([exited, drained()]);
    for (const stream of streams) stream.unref();
  });

  return {
    pid,
    input: input ?? undefined,
    exited,
    ended,
    async stop() {
      if (over) return ended;
      signalTree(innerGroup ?? pid, "SIGTERM");
      const insist = setInterval(() => {
        killed = true;
        if (!over && !signalTree(pid, "SIGKILL")) child.kill("SIGKILL");
      }, GRACE_MS);
      await ended;
      clearInterval(insist);
    },
    unref() {
      for (const handle of [child, ...streams]) handle.unref();
    },
  };
}

async function spawnDetached(launch: Launch, cwd: string, output: number | undefined): Promise<ChildProcess> {
  const reports = launch.supervised ? (["pipe", "pipe"] as const) : [];
  try {
    const child = startProgram(launch.argv, {
      cwd,
      env: launch.env,
      detached: true,
      stdio: [launch.hasInput ? "pipe" : "ignore", output ?? "pipe", output ?? "pipe", ...reports],
    });
    if (child.pid === undefined) await new Promise((_, reject) => child.on("error", reject));
    return child;
  } catch (error) {
    throw startFailure(error, cwd);
  } finally {
    if (output !== undefined) closeSync(output);
  }
}

function startFailure(error: unknown, cwd: string): CinchError {
  const code = systemCode(error);
  if (code === "E2BIG" || code === "ENAMETOOLONG") {
    return new CinchError("usage", "The command is too long.", { fix: "Write it to a file and run that." });
  }
  if (code === "ERR_INVALID_ARG_VALUE") return new CinchError("usage", "A command cannot hold a NUL character.");
  // Node reports a missing folder as a missing program.
  if (!existsSync(cwd)) {
    return new CinchError("not_found", `The working folder ${cwd} no longer exists.`, {
      fix: "Write a file in it to create it again.",
    });
  }
  return new CinchError("unsupported", `The command did not start in ${cwd}: ${messageOf(error)}.`, { cause: error });
}

/** What was written before an exit is already in the pipe, and one whole turn of the event loop reads it. */
async function drained(): Promise<void> {
  await nextTurn();
  await nextTurn();
}
