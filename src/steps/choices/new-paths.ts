import { dirname } from "node:path";
import { kindOf, type Project } from "../grounding/search.js";
import type { Intent } from "../intent/intent.js";

const NAMED_FOLDER =
  /\b(?:folder|directory) (?:called|named) ["'`]?([\w./-]*\w)|\b(?:to|into|in|under) (?:(?:a|an|the|new) )+(?!(?:new|same|current|parent|root|empty) )["'`]?([\w./-]*\w)\/?["'`]? (?:folder|directory)|(?:^|\s)(?!w\/)([\w./-]*\w)\/(?=[\s.,?]|$)/i;

/** The paths in a request that have nothing at them. */
export interface NewPaths {
  absent: string[];
  /** The one that is to be made. */
  target: string | undefined;
  /** A folder that the request counts on. */
  missingFolder: string | undefined;
}

export async function newPathsIn(
  intent: Intent,
  named: string[],
  files: string[],
  project: Project,
): Promise<NewPaths> {
  const { text, kind, change } = intent;
  const kinds = await Promise.all(named.map((path) => kindOf(path, project)));
  const isElsewhere = (path: string): boolean => files.some((file) => file.endsWith(`/${path}`));
  const lacking = named.filter((path, index) => !kinds[index] && !path.endsWith("/") && !isElsewhere(path));
  const folder = NAMED_FOLDER.exec(text)?.slice(1).find(Boolean) ?? folderAfterIn(text, files);
  // "Create a.txt in the docs folder" means docs/a.txt.
  const absent = lacking.map((path) =>
    folder && !path.includes("/") && kind !== "command" ? `${folder}/${path}` : path,
  );
  const wanted = lacking.find((path) => path === change.newFile) ?? named.findLast((path) => !path.endsWith("/"));
  const target = absent[lacking.indexOf(wanted ?? "")];
  const needed = folder ?? (target && dirname(target));
  return { absent, target, missingFolder: needed && !(await kindOf(needed, project)) ? needed : undefined };
}

function folderAfterIn(request: string, files: string[]): string | undefined {
  const words = Array.from(request.matchAll(/\b(?:in|under|inside) ([\w/-]*\w)(?![\w/]|\.\w)/g), ([, word]) => word);
  return words.find((word) => files.some((file) => file.startsWith(`${word}/`)));
}
