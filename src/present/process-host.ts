import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isatty } from "node:tty";
import { CinchError } from "../core/errors.js";
import { printable } from "../core/text.js";
import { userFolders } from "../settings/folders.js";
import type { Host } from "../settings/host.js";
import { progressBar, say } from "./standard-error.js";

/** The nearest folder that holds `.git`, else the folder itself. */
function projectRoot(cwd: string): string {
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (dirname(folder) === folder) return cwd;
  }
}

/** The same user and settings folders, working somewhere else. */
export function hostIn(host: Host, directory: string): Host {
  const cwd = existingFolder(resolve(host.cwd, directory));
  return { ...host, cwd, root: projectRoot(cwd) };
}

function existingFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new CinchError("usage", `${path} is not a folder.`);
}

/** The host of a plain command: this process's environment, speaking on standard error. */
export function processHost(directory = "."): Host {
  const { env } = process;
  const home = homedir();
  const cwd = existingFolder(resolve(directory));
  const canAsk = isatty(0) && isatty(2);
  return {
    cwd,
    root: projectRoot(cwd),
    home,
    env,
    ...userFolders(home, env),
    notify: say,
    progress: progressBar,
    confirm: canAsk ? confirm : undefined,
  };
}

async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    lines.on("close", () => resolve(false));
    lines.on("SIGINT", () => {
      lines.close();
      process.emit("SIGINT");
    });
    lines.question(`${printable(question)} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      lines.close();
    });
  });
}
