import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CinchError, isMissingProgram } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { startProgram } from "./programs.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  cwd?: string;
  env?: Environment;
  input?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface GitResult {
  code: number;
  output: Buffer;
  errors: string;
}

/**
 * Git as Cinch runs it outside the sandbox, on trees that an agent wrote. It is pinned to the repository's own
 * folder, so it never follows a worktree's `.git` file, and it runs no hook, file monitor or filter.
 */
export interface Repository {
  /** The checkout, or the folder of a bare clone. */
  readonly root: string;
  readonly gitFolder: string;
  /** What the command printed, without its last line feed. Throws if it failed. */
  git(args: string[], options?: GitOptions): Promise<string>;
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  /** The commit that a name stands for. */
  commitOf(name: string): Promise<string | undefined>;
}

/** Git for Windows knows this name too, and not the one that Node gives. */
const NOWHERE = "/dev/null";
const INERT: [string, string][] = [
  ["core.hooksPath", NOWHERE],
  ["core.fsmonitor", "false"],
  ["core.sparseCheckout", "false"],
  ["core.splitIndex", "false"],
  ["commit.gpgSign", "false"],
  ["submodule.recurse", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

const FALLBACK_IDENTITY: [string, string][] = [
  ["user.name", "Cinch"],
  ["user.email", "cinch@localhost"],
];

/** Set inside a git hook, where they would point every command at that hook's repository. */
const LOCATION_VARIABLES = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX|OBJECT_DIRECTORY)$/;

export function runGit(args: string[], { cwd, env, input, signal }: GitOptions): Promise<GitResult> {
  return new Promise((done, fail) => {
    const child = startProgram(["git", ...args], { cwd, env, signal }) as ChildProcessWithoutNullStreams;
    const output: Buffer[] = [];
    const errors: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => output.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => errors.push(chunk));
    // A git that stops reading says why through its exit code.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) =>
      fail(
        isMissingProgram("git", error)
          ? new CinchError("unsupported", "Worktrees need git, which was not found.", { fix: "Install git." })
          : error,
      ),
    );
    child.on("close", (code) =>
      done({ code: code ?? 1, output: Buffer.concat(output), errors: Buffer.concat(errors).toString() }),
    );
  });
}

export function outputOf(args: string[], { code, output, errors }: GitResult): string {
  if (code !== 0) throw new CinchError("storage", `git ${args[0]} failed: ${oneLine(errors, 400)}`);
  return output.toString().replace(/\n$/, "");
}

export function gitEnvironment(env: Environment): Environment {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION_VARIABLES.test(name))),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
  };
}

/** A filter's command may be a script in the tree. Git LFS alone is kept: without it large files would be committed. */
function disabledFilters(keys: string[]): [string, string][] {
  return keys
    .filter((key) => /^filter\..+\.(clean|smudge|process|required)$/s.test(key) && !key.startsWith("filter.lfs."))
    .map((key) => [key, key.endsWith(".required") ? "false" : ""]);
}

function withConfiguration(env: Environment, pairs: [string, string][]): Environment {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const variables = pairs.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + pairs.length) };
}

export async function openRepository(folder: string, environment: Environment): Promise<Repository> {
  const plain = gitEnvironment(environment);
  const ask = (...args: string[]): Promise<GitResult> => runGit(["-C", folder, ...args], { env: plain });
  const [found, top, configuration] = await Promise.all([
    ask("rev-parse", "--git-common-dir"),
    ask("rev-parse", "--show-toplevel"),
    ask("config", "--list", "--name-only", "-z"),
  ]);
  if (found.code !== 0) {
    throw new CinchError("usage", `${folder} is not in a git repository (${oneLine(found.errors, 200)}).`, {
      fix: "Worktrees need one with a commit: run `git init`, then commit your files.",
    });
  }
  const gitFolder = realpathSync(resolve(realpathSync(folder), outputOf(["rev-parse"], found)));
  const root = top.code === 0 ? realpathSync(outputOf(["rev-parse"], top)) : gitFolder;
  const keys = outputOf(["config"], configuration).split("\0");
  const pinned = withConfiguration({ ...plain, GIT_DIR: gitFolder, GIT_COMMON_DIR: gitFolder }, [
    ...INERT,
    ...disabledFilters(keys),
    ...FALLBACK_IDENTITY.filter(([key]) => !keys.includes(key)),
  ]);
  const attempt: Repository["attempt"] = (args, options = {}) =>
    runGit(args, { cwd: root, ...options, env: { ...pinned, ...options.env } });
  return {
    root,
    gitFolder,
    attempt,
    git: async (args, options) => outputOf(args, await attempt(args, options)),
    async commitOf(name) {
      const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`];
      // HEAD is the checkout's own, and the checkout may itself be a linked worktree.
      const result = await (name === "HEAD" ? ask(...args) : attempt(args));
      return result.code === 0 ? outputOf(args, result) : undefined;
    },
  };
}

const queues = new Map<string, Promise<unknown>>();
const TRIES = 5;

/**
 * For commands that read or change the list of worktrees, which git does not lock: one fails on meeting another's
 * half-made entry. They take turns in this process, and try again in case another process was in the way.
 */
export function gitInTurn(repository: Repository, args: string[], options?: GitOptions): Promise<string> {
  const turn = (queues.get(repository.gitFolder) ?? Promise.resolve()).then(async () => {
    for (let tried = 1; ; tried++) {
      const result = await repository.attempt(args, options);
      if (result.code === 0 || tried === TRIES) return outputOf(args, result);
      await sleep(tried * 100 * (0.5 + Math.random()));
    }
  });
  queues.set(
    repository.gitFolder,
    turn.catch(() => {}),
  );
  return turn;
}
