import { once } from "node:events";
import type { Readable } from "node:stream";
import type { ServerProcess } from "../../core/workspace.js";
import type { Launch } from "../process-group.js";
import { signalTree, startProgram } from "../programs.js";
import type { Scratch } from "../scratch.js";

const KEPT_COMPLAINT = 2000;
const WINDOWS = process.platform === "win32";
/** A launcher may join standard error to the output, where it would garble a protocol. So it gets a descriptor of its own. */
const ERRORS_APART = ["/bin/sh", "-c", 'exec "$@" 2>&5 5>&-', "server"];

/** Starts a program that is spoken to on its standard input and output. It is no job, and ends with the scratch folder. */
export async function startServer(
  command: readonly string[],
  confine: (argv: string[]) => Promise<Launch>,
  { cwd, scratch, closed }: { cwd: string; scratch: Scratch; closed: AbortSignal },
): Promise<ServerProcess> {
  const { argv, env } = await confine([...(WINDOWS ? [] : ERRORS_APART), ...command]);
  closed.throwIfAborted();
  const child = startProgram(argv, { cwd, env, detached: true, stdio: Array(WINDOWS ? 3 : 6).fill("pipe") });
  await once(child, "spawn");
  const pid = child.pid as number;
  const release = scratch.reapOnExit(pid);
  const [input, output, errors, status, info, ownErrors] = child.stdio as unknown as Readable[];
  let complaint = "";
  for (const stream of [errors, ownErrors]) {
    stream?.on("data", (chunk: Buffer) => {
      complaint = (complaint + chunk).slice(0, KEPT_COMPLAINT);
    });
  }
  for (const stream of [input, errors, status, info, ownErrors]) stream?.on("error", () => {});
  for (const report of [status, info]) report?.resume();

  let isStopped = false;
  let isOver = false;
  function kill(): void {
    if (isOver) return;
    isOver = true;
    signalTree(pid, "SIGKILL");
  }
  function stop(): void {
    isStopped = true;
    kill();
  }
  closed.addEventListener("abort", stop);
  // The supervisor reports the program's end here, and would itself stay for what the program left running.
  status?.once("data", kill);
  const ended = once(child, "exit").then(() => {
    // On Windows its number may be another program's by now.
    if (WINDOWS) isOver = true;
    kill();
    release();
    closed.removeEventListener("abort", stop);
    return new Promise<string | undefined>((resolve) => setImmediate(() => resolve(isStopped ? undefined : complaint)));
  });
  return { output: output as Readable, write: (bytes) => void child.stdin?.write(bytes), ended, stop };
}
