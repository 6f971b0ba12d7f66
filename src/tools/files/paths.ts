import { isAbsolute, relative, sep } from "node:path";
import type { Workspace } from "../../core/workspace.js";

export function isInside(folder: string, absolutePath: string): boolean {
  const path = relative(folder, absolutePath);
  return path !== ".." && !path.startsWith(`..${sep}`) && !isAbsolute(path);
}

/** The path as models and people are shown it: relative to the working folder while it lies in the project. */
export function shownPath(workspace: Workspace, path: string): string {
  const absolute = workspace.resolve(path);
  if (!isInside(workspace.resolve(workspace.root), absolute)) return absolute;
  return relative(workspace.resolve("."), absolute).replaceAll(sep, "/") || ".";
}

/** A glob for the files of this name in any folder. */
export function anywhere(name: string): string {
  return `**/${name.replace(/[*?[\]{}()!\\]/g, "\\$&")}`;
}
