import { basename, dirname, isAbsolute } from "node:path";
import { distance } from "fastest-levenshtein";
import { CinchError } from "../../core/errors.js";
import type { Workspace } from "../../core/workspace.js";
import { anywhere, shownPath } from "./paths.js";

const SUGGESTIONS = 3;
const FILES_COMPARED = 2000;

/** The error for a path with nothing at it, which names the paths that were likely meant. */
export async function missing(workspace: Workspace, path: string): Promise<CinchError> {
  const near = await nearPaths(workspace, path).catch(() => []);
  const advice = isAbsolute(path) ? "Use a path relative to the working folder." : undefined;
  const fix = near.length > 0 ? `Did you mean ${near.join(" or ")}?` : advice;
  return new CinchError("not_found", `${path} does not exist.`, { fix });
}

async function nearPaths(workspace: Workspace, path: string): Promise<string[]> {
  const name = basename(path);
  const closest = (paths: string[]): string[] =>
    paths
      .map((candidate) => ({ candidate, gap: distance(candidate, path) }))
      .sort((a, b) => a.gap - b.gap)
      .slice(0, SUGGESTIONS)
      .map(({ candidate }) => candidate);
  const alike = (candidate: string): boolean => isAlike(basename(candidate).toLowerCase(), name.toLowerCase());

  const namesakes = await workspace.find({ pattern: anywhere(name), limit: FILES_COMPARED });
  if (namesakes.items.length > 0) return closest(namesakes.items);
  const siblings = (await workspace.list(dirname(path)).catch(() => [])).filter(alike);
  if (siblings.length > 0) return closest(siblings.map((entry) => shownPath(workspace, `${dirname(path)}/${entry}`)));
  return closest((await workspace.find({ limit: FILES_COMPARED })).items.filter(alike));
}

/** The same but for a slip of the keys, or for the extension. */
function isAlike(one: string, other: string): boolean {
  const stem = (name: string): string => name.replace(/(?<=.)\.\w+$/, "");
  return stem(one) === stem(other) || distance(one, other) <= Math.min(2, Math.floor(stem(other).length / 3));
}
