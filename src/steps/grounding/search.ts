import type { Match, Workspace } from "../../core/workspace.js";

/** Whether a call that read this path would be let through. */
export type MayRead = (path: string) => Promise<boolean>;

/** The project, as far as it may be looked at without a call that asks for it. */
export interface Project {
  workspace: Workspace;
  mayRead: MayRead;
  signal: AbortSignal;
}

/** A term on more lines than this is too common to point anywhere. */
const MOST_MATCHES = 24;
/** A grammar of more paths than this slows every token. */
export const MOST_PATHS = 200;
const LARGEST_TEXT_BYTES = 64_000;
const SEARCH_MS = 1500;

async function mayShow(path: string, { workspace, mayRead }: Project): Promise<boolean> {
  return workspace.access("read", path).decision === "allow" && mayRead(path);
}

/** Every file, unless there are too many to list. */
export async function allFiles({ workspace, signal }: Project): Promise<string[] | undefined> {
  const found = await workspace.find({ limit: MOST_PATHS, signal }).catch(() => undefined);
  return found && !found.more ? found.items : undefined;
}

export async function kindOf(path: string, { workspace }: Project): Promise<string | undefined> {
  return (await workspace.stat(path).catch(() => undefined))?.kind;
}

export async function filesAmong(paths: string[], project: Project): Promise<string[]> {
  const kinds = await Promise.all(paths.map((path) => kindOf(path, project)));
  return paths.filter((_, index) => kinds[index] === "file");
}

/** The file's text with plain line feeds, unless it is large or not to be shown. */
export async function textOf(path: string, project: Project): Promise<string | undefined> {
  if (!(await mayShow(path, project))) return undefined;
  const bytes = await project.workspace.read(path, { start: 0, length: LARGEST_TEXT_BYTES }).catch(() => undefined);
  if (!bytes || bytes.length === LARGEST_TEXT_BYTES) return undefined;
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}

/** For each pattern, the lines that the model may see: all of them, or none if there are too many. */
export function search(patterns: string[], project: Project, limit = MOST_MATCHES): Promise<Match[][]> {
  const signal = AbortSignal.any([project.signal, AbortSignal.timeout(SEARCH_MS)]);
  const searches = patterns.map(async (pattern) => {
    const found = await project.workspace.search({ pattern, limit, signal }).catch(() => undefined);
    if (!found || found.more) return [];
    const verdicts = await Promise.all(found.items.map(({ path }) => mayShow(path, project)));
    return found.items.filter((_, index) => verdicts[index]);
  });
  return Promise.all(searches);
}
