import { isAbsolute, relative, sep } from "node:path";
import type { Workspace } from "../core/workspace.js";
import { windowsSpelling } from "./places.js";
import { UNKNOWN } from "./words.js";

/** A home folder, a network share or one of PowerShell's other stores, such as the registry. */
const ELSEWHERE = /^(?:~|[\\/]{2}\w|\w{2,}:)/;

/** Whether one of a command's arguments names something that is hidden or outside the project, or cannot be told. */
export async function readsBeyondProject(paths: readonly string[], workspace: Workspace): Promise<boolean> {
  for (const path of paths.map(windowsSpelling)) {
    if (path.includes(UNKNOWN)) return true;
    const fixed = path.replace(/[^\\/]*[*?[].*/s, "");
    const fromRoot = relative(workspace.resolve(workspace.root), workspace.resolve(fixed || "."));
    const isOutside = fromRoot.split(sep)[0] === ".." || isAbsolute(fromRoot);
    if (ELSEWHERE.test(path) && (isOutside || !isAbsolute(path))) return true;
    // A pattern such as /api/users only looks like a path.
    const exists = await workspace.stat(fixed || ".").catch(() => !/[<>:"|]|[. ]$/.test(fixed.replace(/^\w:/, "")));
    if (exists && (isOutside || workspace.access("read", fixed || ".").decision !== "allow")) return true;
  }
  return false;
}
