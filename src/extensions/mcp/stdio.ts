import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { deserializeMessage, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { CinchError, isMissingProgram, messageOf } from "../../core/errors.js";
import { oneLine } from "../../core/text.js";
import { lines } from "../../models/frames.js";
import type { Environment } from "../../workspace/environment.js";
import { signalTree, startProgram } from "../../workspace/programs.js";
import type { Scratch } from "../../workspace/scratch.js";

const GRACE_MS = 300;
const KEPT_LOG = 4000;
const COST_OF_LINE = 100;
/** In characters: the longest message, and the most that may come with neither an answer nor a pause. */
const MOST_OUTPUT = 10 * 2 ** 20;
const PAUSE_MS = 100;
const LINES_AT_ONCE = 500;

export interface Program {
  command: string;
  args: string[];
  cwd: string;
  env: Environment;
}

export interface ServerTransport extends Transport {
  /** Why the server went away, once it has. */
  ending?: string;
}

export async function stdioTransport(program: Program, scratch: () => Scratch): Promise<ServerTransport> {
  if (!existsSync(program.cwd)) throw new CinchError("config", `Its folder ${program.cwd} does not exist.`);
  return groupTransport(program, scratch);
}

/** The client's own transport ends only the launcher, such as `npx`, and nothing at all when Cinch is killed. */
function groupTransport({ command, args, cwd, env }: Program, scratch: () => Scratch): ServerTransport {
  let child: ChildProcessWithoutNullStreams | undefined;
  let ended: Promise<void> | undefined;
  let log = "";

  function signalGroup(signal: NodeJS.Signals): void {
    // On Windows the number of one that has ended may be another program's by now.
    if (child?.pid && (process.platform !== "win32" || child.exitCode === null)) signalTree(child.pid, signal);
  }

  /** True for an answer. Servers log to standard output by mistake, and such a line is no reason to lose the next. */
  function deliver(line: string): boolean {
    try {
      // A failed parse is slow, and a flood of them would keep every timer waiting.
      if (!line.includes('"jsonrpc"')) return false;
      const message = deserializeMessage(line);
      transport.onmessage?.(message);
      return !("method" in message);
    } catch {
      return false;
    }
  }

  async function receive(output: Readable): Promise<void> {
    const giveUp = (reason: string): void => {
      transport.ending ??= reason;
      signalGroup("SIGKILL");
    };
    let unasked = 0;
    let seen = 0;
    let heardAt = 0;
    try {
      for await (const line of lines(output, MOST_OUTPUT)) {
        const hasPaused = performance.now() - heardAt > PAUSE_MS;
        unasked = deliver(line) || hasPaused ? 0 : unasked + line.length + COST_OF_LINE;
        if (unasked > MOST_OUTPUT) return giveUp("It floods standard output. Logs belong on standard error.");
        // A pipe that is never empty would keep time-outs and the keyboard waiting.
        if (++seen % LINES_AT_ONCE === 0) await setImmediate();
        heardAt = performance.now();
      }
    } catch {
      giveUp("It sent a message that is too large.");
    }
  }

  async function watch(started: ChildProcessWithoutNullStreams, release: () => void): Promise<void> {
    const drained = Promise.all([receive(started.stdout), new Promise((resolve) => started.once("close", resolve))]);
    const [code, signal] = await once(started, "exit");
    signalGroup("SIGKILL");
    release();
    // A process that has left the group may hold the pipes open for good.
    await Promise.race([drained, new Promise((resolve) => setTimeout(resolve, GRACE_MS).unref())]);
    child = undefined;
    transport.ending ??= `It ${signal ? `was ended by ${signal}` : `exited with code ${code}`}${lastWords(log)}`;
    transport.onclose?.();
  }

  const transport: ServerTransport = {
    async start() {
      const reaper = scratch();
      child = startProgram([command, ...args], { cwd, env, detached: true }) as ChildProcessWithoutNullStreams;
      if (child.pid === undefined) throw startFailure(command, (await once(child, "error"))[0]);
      child.stdin.on("error", () => {});
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        log = (log + text).slice(-KEPT_LOG);
      });
      ended = watch(child, reaper.reapOnExit(child.pid));
    },
    async send(message) {
      child?.stdin.write(serializeMessage(message));
    },
    async close() {
      child?.stdin?.end();
      const timers = [setTimeout(signalGroup, GRACE_MS, "SIGTERM"), setTimeout(signalGroup, 4 * GRACE_MS, "SIGKILL")];
      await ended;
      for (const timer of timers) clearTimeout(timer);
    },
  };
  return transport;
}

function startFailure(command: string, error: unknown): CinchError {
  return isMissingProgram(command, error)
    ? new CinchError("config", `The program "${command}" was not found.`, {
        fix: /\s/.test(command) ? 'Its arguments go in "args".' : "Install it, or give its full path.",
      })
    : new CinchError("config", `${messageOf(error)}.`);
}

/** A crash ends in a stack trace, so the line that names the error says more than the last one. */
function lastWords(log: string): string {
  const lines = log.split("\n").filter((line) => line.trim());
  const telling = lines.findLast((line) => /^\S*(error|exception)\b/i.test(line)) ?? lines.at(-1);
  return telling ? `: ${oneLine(telling, 300).replace(/\.$/, "")}.` : ".";
}
