import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { EvalTask, Source } from "./task.js";

/** Lends a new folder, and removes it afterwards. */
export async function withScratch<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cinch-eval-")));
  try {
    return await use(folder);
  } finally {
    // An agent may have left a folder that cannot be entered.
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

/** Lends a new project folder for the task, filled from the sources. */
export function withProject<Result>(
  task: EvalTask,
  sources: Source[],
  use: (project: string) => Promise<Result>,
): Promise<Result> {
  return withScratch((scratch) => {
    const project = join(scratch, task.folderName);
    layOver(project, sources);
    return use(project);
  });
}

/** Whatever stands in the way is replaced and never followed: an agent may have left a link there. */
function makeFolder(root: string, path: string): void {
  if (path === ".") return;
  makeFolder(root, dirname(path));
  const target = join(root, path);
  if (lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) return;
  rmSync(target, { force: true });
  mkdirSync(target);
}

function copy(root: string, { from, to }: Source): void {
  const kind = lstatSync(from);
  if (kind.isDirectory()) {
    // A build cache goes by modification times, so a copy would pass an old build off as fresh.
    if (to !== "." && existsSync(join(from, "CACHEDIR.TAG"))) return;
    makeFolder(root, to);
    for (const name of readdirSync(from)) copy(root, { from: join(from, name), to: join(to, name) });
    return;
  }
  const target = join(root, to);
  rmSync(target, { recursive: true, force: true });
  if (kind.isSymbolicLink()) symlinkSync(readlinkSync(from), target);
  else if (kind.isFile()) copyFileSync(from, target);
}

/** Copies each source over what the folder holds. */
export function layOver(root: string, sources: Source[]): void {
  mkdirSync(root, { recursive: true });
  for (const { from, to } of sources) {
    makeFolder(root, dirname(to));
    copy(root, { from: to === "." ? realpathSync(from) : from, to });
  }
}
