import { dirname } from "node:path";
import { perRequest } from "../../core/log.js";
import type { Run } from "../../core/run.js";
import { requestWork, sessionWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { wholeFileOf } from "../../tools/choices.js";
import { fingerprint } from "../../tools/files/fingerprint.js";
import { mentionedPaths } from "../../tools/files/named-paths.js";
import { shownPath } from "../../tools/files/paths.js";

const SHORT_FILE_BYTES = 600;
/** A grammar of more paths than this slows every token. */
const MOST_PATHS = 200;
const MOST_RECENT = 12;

/** The request and the project's files, as they stand before a reply. */
export interface Situation {
  request: string;
  /** Every file, unless there are too many to list. */
  all: string[] | undefined;
  /** The files that the request names or that the model has seen. */
  known: string[];
  /** The text of each file that the model has seen as it is now, and can write out again in one reply. */
  short: ReadonlyMap<string, string>;
  /** The paths in the request that have nothing at them. */
  absent: string[];
  /** The last path in the request if it is absent, with its folder if that is absent too. */
  target: { path: string; folder?: string } | undefined;
}

interface Recent {
  calls: Set<string>;
  /** The tool of the latest call, if that call had been made before. */
  repeated: string | undefined;
  /** What the latest result changed, until a note asks for more. */
  changed: string[];
  isRewriting: boolean;
  /** A whole file was sent and changed nothing, or was cut off. */
  rewriteFailed: boolean;
}

export const recent = perRequest<Recent>({
  initial: () => ({ calls: new Set(), repeated: undefined, changed: [], isRewriting: false, rewriteFailed: false }),
  apply(state, entry) {
    if (entry.type === "note") state.changed = [];
    else if (entry.type === "result") {
      state.changed = entry.changed ?? [];
      state.rewriteFailed ||= state.isRewriting && !entry.isError && state.changed.length === 0;
    } else if (entry.type === "reply") {
      state.isRewriting = entry.message.calls.some(wholeFileOf);
      state.rewriteFailed ||= entry.stop === "length";
      state.repeated = undefined;
      for (const { id, ...call } of entry.message.calls) {
        if (state.calls.has(JSON.stringify(call))) state.repeated = call.name;
        state.calls.add(JSON.stringify(call));
      }
    }
  },
});

export async function situationOf({ log, signal }: Run, workspace: Workspace): Promise<Situation> {
  const request = log.read(requestWork).request?.text ?? "";
  const kindOf = async (path: string): Promise<string | undefined> =>
    (await workspace.stat(path).catch(() => undefined))?.kind;
  const seen: string[] = [];
  const short = new Map<string, string>();
  for (const [absolute, version] of [...log.read(sessionWork).seen].slice(-MOST_RECENT)) {
    const path = shownPath(workspace, absolute);
    const bytes = await workspace.read(path, { start: 0, length: SHORT_FILE_BYTES }).catch(() => undefined);
    if (bytes) seen.push(path);
    if (bytes && fingerprint(bytes) === version) short.set(path, new TextDecoder().decode(bytes));
  }

  const named = mentionedPaths(request)
    .slice(0, MOST_RECENT)
    .map(({ path }) => path);
  const kinds = await Promise.all(named.map(kindOf));
  const known = [...new Set([...named.filter((_, index) => kinds[index] === "file"), ...seen])];
  const project = await workspace.find({ limit: MOST_PATHS, signal }).catch(() => undefined);
  const files = [...new Set([...known, ...(project?.items ?? [])])];
  const isElsewhere = (path: string): boolean => files.some((file) => file.endsWith(`/${path}`));
  const absent = named.filter((path, index) => !kinds[index] && !path.endsWith("/") && !isElsewhere(path));
  const path = absent.find((candidate) => candidate === named.at(-1));
  const folder = path && !(await kindOf(dirname(path))) ? dirname(path) : undefined;
  const all = project && !project.more ? files : undefined;
  return { request, all, known, short, absent, target: path ? { path, folder } : undefined };
}
