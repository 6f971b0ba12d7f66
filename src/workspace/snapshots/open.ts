import { join, resolve } from "node:path";
import { CinchError, explain, messageOf } from "../../core/errors.js";
import type { CheckpointOptions, Checkpoints, Reach, RequestKey, Restoration } from "../checkpoints.js";
import { realPath } from "../paths.js";
import { openHistory } from "./history.js";
import { type Direction, rewind } from "./rewind.js";
import type { Change, State } from "./states.js";
import { projectFolder, useProject } from "./storage.js";
import { watchFiles } from "./watch-files.js";
import { type Finish, watchTree } from "./watch-tree.js";

export const LIMITS = {
  mostEntries: 200_000,
  mostBytes: 2 ** 30,
  mostRequests: 100,
  mostHistoryBytes: 2 ** 29,
  mostBytesOfOtherProjects: 2 ** 32,
};

export function openCheckpoints(options: CheckpointOptions, limits = LIMITS): Checkpoints {
  const real = (path: string): string => realPath(resolve(path));
  const root = real(options.root);
  const folder = projectFolder(options.folder, root);
  const history = openHistory(join(folder, "requests"), limits);
  const excluded = new Set([options.folder, ...(options.excluded ?? [])].map(real));
  const tree = watchTree(folder, { root, excluded, ...limits }, history);
  const warned = new Set<string>();
  /** Finding out that a project is too large is slow, so it is not tried again within a request. */
  let tooLarge: { request: string; error: CinchError } | undefined;
  let lastWriter: string | undefined;

  async function begin(request: RequestKey, reach: Reach, signal?: AbortSignal): Promise<Finish> {
    const id = `${request.sessionId} ${request.index}`;
    useProject(options.folder, root, limits.mostBytesOfOtherProjects);
    await tree.recover();
    if (reach !== "tree") {
      const isResumed = lastWriter !== id;
      lastWriter = id;
      return watchFiles(reach, root, history.recordFor(request), isResumed);
    }
    if (tooLarge?.request === id) throw tooLarge.error;
    return tree.begin(request, signal).catch((error: unknown) => {
      if (error instanceof CinchError && error.code === "unsupported") tooLarge = { request: id, error };
      throw error;
    });
  }

  async function go(direction: Direction): Promise<Restoration | undefined> {
    try {
      await tree.recover();
      return rewind(direction, history, root);
    } catch (error) {
      const fix = `Check that ${folder} can be read and written, and that its disk has room.`;
      throw new CinchError("storage", `Cannot ${direction}: ${messageOf(error)}.`, { fix, cause: error });
    }
  }

  return {
    undo: () => go("undo"),
    redo: () => go("redo"),
    async track(request, reach, work, { signal, warn, leftRunning } = {}) {
      function report(error: unknown): undefined {
        const reason = explain(error);
        if (!warned.has(reason)) warn?.(`A snapshot failed, so undo will not cover this step. ${reason}`);
        warned.add(reason);
        try {
          history.recordFor(request).append({ type: "failure", reason });
        } catch {
          // The store itself is what failed, and the warning has said so.
        }
      }
      async function end(finish: Finish): Promise<string[]> {
        const changes = (await finish()).filter(isToProjectFile);
        if (leftRunning?.()) history.recordFor(request).append({ type: "job" });
        if (changes.length > 0) history.forgetUndone();
        return changes.map(({ path }) => resolve(root, path));
      }

      const finish = await begin(request, reach, signal).catch((error: unknown) => {
        signal?.throwIfAborted();
        return report(error);
      });
      const [outcome] = await Promise.allSettled([(async () => work())()]);
      const changed = finish && (await end(finish).catch(report));
      if (outcome.status === "rejected") throw outcome.reason;
      return { result: outcome.value, changed };
    },
  };
}

function isToProjectFile({ before, after }: Change): boolean {
  const isFile = (state: State | undefined): boolean =>
    state !== undefined &&
    state.kind !== "folder" &&
    (state.kind !== "unsaved" || state.gap === "large" || state.gap === "moved");
  return isFile(before) || isFile(after);
}
