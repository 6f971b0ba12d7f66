import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { entryAt, realPath } from "./paths.js";

const MAX_SETTINGS_BYTES = 1 << 20;

/** Where a project's repository lies. In a linked worktree or a submodule that is outside the project. */
export interface GitLayout {
  /** The folder with this checkout's index and HEAD. */
  own: string;
  /** The folder with the objects, branches, configuration and hooks. */
  common: string;
  /** The checkout that a linked worktree was made from. */
  mainCheckout?: string;
}

/** The text of one of git's small files, or nothing. A command may have left a named pipe in its place. */
export function settingsText(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_SETTINGS_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

export function gitLayout(root: string): GitLayout | undefined {
  const marker = realPath(join(root, ".git"));
  if (entryAt(marker)?.isDirectory()) return { own: marker, common: marker };
  const pointer = /^gitdir: (.+)/.exec(settingsText(marker))?.[1];
  if (!pointer) return undefined;
  const own = realPath(resolve(root, pointer.trim()));
  const common = realPath(resolve(own, settingsText(join(own, "commondir")).trim()));
  if (!entryAt(join(own, "HEAD")) || !entryAt(join(common, "objects"))) return undefined;
  return { own, common, mainCheckout: basename(common) === ".git" ? dirname(common) : undefined };
}

/** The paths inside the repository that decide what git runs. Some may not exist. */
export function gitControls({ own, common }: GitLayout): string[] {
  const repositories = new Set([common, own, ...submoduleRepositories(join(common, "modules"))]);
  const names = ["hooks", "config", "config.worktree", "commondir", "gitdir"];
  const otherWorktrees = join(common, "worktrees");
  return [
    ...[...repositories].flatMap((repository) => names.map((name) => join(repository, name))),
    ...(entryAt(otherWorktrees) ? [otherWorktrees] : []),
  ];
}

/** The same among the project's own files: a folder of hooks, included configuration, and submodules' `.git`. */
export function gitControlsInProject(root: string, { common }: GitLayout): string[] {
  const config = settingsText(join(common, "config"));
  const submodules = valuesOf("path", settingsText(join(root, ".gitmodules")));
  return [
    ...valuesOf("hooksPath", config).map((path) => resolve(root, path)),
    ...valuesOf("path", config).map((path) => resolve(common, path)),
    ...submodules.map((path) => resolve(root, path, ".git")).filter(entryAt),
  ].filter((path) => path !== root);
}

function valuesOf(key: string, config: string): string[] {
  const settings = config.matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n#;]+)`, "gim"));
  return [...settings].map(([, value = ""]) => value.trim());
}

function submoduleRepositories(folder: string): string[] {
  if (!entryAt(folder)?.isDirectory()) return [];
  if (entryAt(join(folder, "HEAD"))) return [folder, ...submoduleRepositories(join(folder, "modules"))];
  return readdirSync(folder).flatMap((name) => submoduleRepositories(join(folder, name)));
}
