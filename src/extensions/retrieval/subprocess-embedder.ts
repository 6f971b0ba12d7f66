import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { CinchError } from "../../core/errors.js";
import { isJsonObject } from "../../core/json.js";
import type { Embedder } from "../../core/model.js";
import { warnOfUnknownOptions } from "../../core/options.js";
import { semaphore } from "../../core/slots.js";
import { count, oneLine } from "../../core/text.js";

export interface SubprocessEmbedderOptions {
  cwd?: string;
  /** By default the variables are inherited. */
  env?: Readonly<Record<string, string | undefined>>;
  /** For one answer, the program's start included. The default is two minutes. */
  timeoutMs?: number;
}

/** A running program that answers a line with a line. */
interface Child {
  readonly ended: boolean;
  ask(line: string): Promise<string>;
  /** Kills it. An open question fails with `reason`. */
  end(reason?: unknown): void;
  /** Resolves once it is gone. */
  readonly gone: Promise<void>;
}

const DEFAULT_TIMEOUT_MS = 120_000;
const LONGEST_ANSWER = 64 * 1024 * 1024;
const PROTOCOL =
  'It must answer each line {"texts":[…]} with one line {"embeddings":[[…]]}, and log to standard error.';

/** A program, with its arguments, that stays running. After a failure, the next call starts it again. */
export function subprocessEmbedder(command: readonly string[], options: SubprocessEmbedderOptions = {}): Embedder {
  warnOfUnknownOptions("subprocessEmbedder", options, { cwd: true, env: true, timeoutMs: true });
  const [program, ...rest] = command;
  if (!program) throw new CinchError("config", "The embedder's command is empty.", { fix: "Name a program." });
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const takeTurn = semaphore(1);
  let child: Child | undefined;
  const fault = (what: string): CinchError =>
    new CinchError("bad_response", `The embedder ${program} ${what}.`, { fix: PROTOCOL });

  return {
    id: `subprocess ${command.join(" ")}`,
    async embed(texts, signal) {
      if (texts.length === 0) return [];
      const { startProgram } = await import("../../workspace/programs.js");
      const release = await takeTurn(signal);
      const cancel = (): void => child?.end(signal?.reason);
      const timer = setTimeout(() => child?.end(fault(`gave no answer in ${timeoutMs / 1000} s`)), timeoutMs);
      signal?.addEventListener("abort", cancel);
      try {
        signal?.throwIfAborted();
        if (!child || child.ended) {
          child = converse(
            startProgram([program, ...rest], { cwd: options.cwd, env: options.env }) as ChildProcessWithoutNullStreams,
            fault,
          );
        }
        const answer = readAnswer(await child.ask(JSON.stringify({ texts })), texts.length);
        if (typeof answer !== "string") return answer;
        // What it writes next could be taken for the answer to another question.
        child.end();
        throw fault(answer);
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        release();
      }
    },
    async close() {
      child?.end(fault("was closed"));
      await child?.gone;
    },
  };
}

/** The vectors, or what is wrong with the line. */
function readAnswer(line: string, expected: number): number[][] | string {
  let answer: unknown;
  try {
    answer = JSON.parse(line);
  } catch {
    return `answered with something other than JSON: ${oneLine(line, 120)}`;
  }
  const vectors = isJsonObject(answer) ? answer.embeddings : undefined;
  if (!Array.isArray(vectors)) return `answered without "embeddings": ${oneLine(line, 120)}`;
  if (vectors.length !== expected) return `answered ${count(expected, "text")} with ${count(vectors.length, "vector")}`;
  const isVector = (vector: unknown): vector is number[] => Array.isArray(vector) && vector.every(Number.isFinite);
  return vectors.every(isVector) ? vectors : "answered with a vector that is not a list of numbers";
}

function converse(running: ChildProcessWithoutNullStreams, fault: (what: string) => CinchError): Child {
  let waiting: { resolve(line: string): void; reject(reason: unknown): void } | undefined;
  let pending = "";
  let complaints = "";
  let ended = false;

  function end(reason?: unknown): void {
    ended = true;
    waiting?.reject(reason);
    running.ref();
    running.kill("SIGKILL");
    running.stdin.destroy();
  }

  running.stdout.setEncoding("utf8").on("data", (text: string) => {
    pending += text;
    if (pending.length > LONGEST_ANSWER) return end(fault("wrote over 64 MB without ending the line"));
    if (!text.includes("\n")) return;
    const lines = pending.split("\n");
    pending = lines.pop() ?? "";
    for (const line of lines.map((each) => each.trim()).filter(Boolean)) {
      if (!waiting) return end();
      waiting.resolve(line);
      waiting = undefined;
    }
  });
  running.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaints = (complaints + text).slice(-300);
  });
  // A broken pipe means that it has died, which is reported with its reason below.
  running.stdin.on("error", () => {});
  running.on("error", ({ message }) => {
    const fix = "Check the embedder's command.";
    end(new CinchError("config", `The embedder ${running.spawnfile} could not be started (${message}).`, { fix }));
  });
  running.on("close", (code, signal) => {
    const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
    end(fault(`${how} before it answered${complaints.trim() && `: ${oneLine(complaints, 300)}`}`));
  });
  // While idle it does not keep this process alive; it then reads the end of its input.
  for (const handle of [running, running.stdin as Socket, running.stdout as Socket, running.stderr as Socket])
    handle.unref();

  return {
    get ended() {
      return ended;
    },
    ask: (line) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        running.stdin.write(`${line}\n`);
      }),
    end,
    gone: new Promise((resolve) => running.once("exit", () => resolve()).once("error", () => resolve())),
  };
}
