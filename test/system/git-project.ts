import { execFileSync } from "node:child_process";
import { type ChatBody, use } from "../support/ollama-server.js";
import { project } from "../support/project.js";

/** A project with one commit. Git has no user there, as on a new machine. */
export function gitProject(files: Record<string, string | Uint8Array> = {}) {
  const p = project(files);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: p.dir, env: p.env, encoding: "utf8", stdio: "pipe" });
  const lines = (...args: string[]) =>
    git(...args)
      .split("\n")
      .filter(Boolean);
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-q", "--allow-empty", "-m", "Start");
  return {
    ...p,
    git,
    branches: () => lines("for-each-ref", "--format=%(refname:short)", "refs/heads/cinch"),
    filesOn: (branch: string) => lines("ls-tree", "-r", "--name-only", branch),
    worktrees: () =>
      lines("worktree", "list")
        .slice(1)
        .map((line) => line.split(" ")[0] as string),
    /** Writes a batch file outside the repository, and returns its path. */
    tasks(tasks: object[]) {
      p.put(`${p.base}/tasks.jsonl`, tasks.map((task) => `${JSON.stringify(task)}\n`).join(""));
      return `${p.base}/tasks.jsonl`;
    },
  };
}

export const commandIn = ({ messages }: ChatBody) =>
  messages.map(({ content }) => /Run `(.+?)`/.exec(content)?.[1]).findLast(Boolean) ?? "";

export const hasActed = ({ messages }: ChatBody) => messages.some(({ role }) => role === "tool");

/** A model that runs the command in its request's backticks, then says that it is done. */
export const obedient = (body: ChatBody) => (hasActed(body) ? "Finished." : use("bash", { command: commandIn(body) }));

/** The `task` lines of `cinch batch --json`. */
export const resultsIn = (stdout: string) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "task");

export const statusesIn = (stdout: string) =>
  Object.fromEntries(resultsIn(stdout).map(({ id, status }) => [id, status]));
