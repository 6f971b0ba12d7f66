import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CinchError, explain, messageOf } from "../../core/errors.js";
import { within } from "../../core/within.js";
import type { CheckpointOptions, Limits, RequestKey, Restoration, Snapshots, Targets } from "../checkpoints.js";
import { realPath } from "../paths.js";
import { openHistory, type RequestRecord } from "./history.js";
import { projectHold } from "./hold.js";
import { openKept } from "./kept.js";
import { settle } from "./restore.js";
import { type Direction, rewind, type Stores, takeBack } from "./rewind.js";
import { isToProjectFile } from "./states.js";
import { projectFolder, useProject } from "./storage.js";
import { watchFiles } from "./watch-files.js";
import { type Finish, watchTree } from "./watch-tree.js";

const LIMITS: Limits = {
  mostEntries: 200_000,
  mostBytes: 2 ** 30,
  mostRequests: 100,
  mostHistoryBytes: 2 ** 29,
  mostBytesOfOtherProjects: 2 ** 32,
};

export function openSnapshots(options: CheckpointOptions): Snapshots {
  const limits = { ...LIMITS, ...options.limits };
  const real = (path: string): string => realPath(resolve(path));
  const root = real(options.root);
  const folder = projectFolder(options.folder, root);
  const history = openHistory(join(folder, "requests"), limits);
  const excluded = new Set([options.folder, ...(options.excluded ?? [])].map(real));
  const tree = watchTree(folder, { root, excluded, ...limits }, history);
  const hold = projectHold(join(folder, "locks"), () =>
    tidy(history.records().findLast((record) => record.status() !== "undone")),
  );
  const warned = new Set<string>();
  /** Finding out that a project is too large is slow, so it is not tried again within a request. */
  let tooLarge: { request: string; error: CinchError } | undefined;
  let lastWriter: string | undefined;
  let filling: Promise<void> | undefined;
  const resting = new AbortController();

  function tidy(record: RequestRecord | undefined): void {
    if (record) settle(record, root);
  }

  async function begin(request: RequestKey, targets: Targets, signal?: AbortSignal): Promise<Finish> {
    const id = `${request.sessionId} ${request.index}`;
    useProject(options.folder, root, limits.mostBytesOfOtherProjects);
    await hold.join();
    await tree.recover();
    if (lastWriter !== id) tidy(history.find(request));
    lastWriter = id;
    if (targets !== "tree") return watchFiles(targets, root, history.recordFor(request));
    if (tooLarge?.request === id) throw tooLarge.error;
    await within(filling, { signal });
    return tree.begin(request, signal).catch((error: unknown) => {
      if (error instanceof CinchError && error.code === "unsupported") tooLarge = { request: id, error };
      throw error;
    });
  }

  async function restoring<Result>(act: (stores: Stores) => Result): Promise<Result> {
    await tree.recover();
    return act({ root, history, kept: openKept(join(folder, "kept"), limits.mostHistoryBytes) });
  }

  function refuse(action: string, error: unknown): never {
    if (error instanceof CinchError && error.code === "locked") throw error;
    const fix = `Check that ${folder} can be read and written, and that its disk has room.`;
    throw new CinchError("storage", `Cannot ${action}: ${messageOf(error)}.`, { fix, cause: error });
  }

  async function go(direction: Direction, sessionId?: string, index?: number): Promise<Restoration | undefined> {
    if (!existsSync(folder)) return undefined;
    return hold
      .alone(() => restoring((stores) => rewind(direction, stores, sessionId, index)))
      .catch((error: unknown) => refuse(direction, error));
  }

  return {
    async prepare() {
      // Any other folder may be a whole home, opened for one question.
      if (filling || lastWriter || !existsSync(join(root, ".git"))) return;
      useProject(options.folder, root, limits.mostBytesOfOtherProjects);
      // The command's own snapshot meets the same failure, and reports it.
      filling = tree.fill(resting.signal).catch(() => {});
      await filling;
    },
    async rest() {
      hold.leave();
      if (filling) resting.abort();
      await filling;
    },
    undo: (...which) => go("undo", ...which),
    redo: (...which) => go("redo", ...which),
    takeBack: (request) =>
      hold
        .join()
        .then(() => restoring((stores) => takeBack(request, stores)))
        .catch((error: unknown) => refuse("take the request back", error)),
    async track(request, targets, work, { signal, warn, leftRunning } = {}) {
      function report(error: unknown): undefined {
        const reason = explain(error);
        if (!warned.has(reason)) warn?.(`A snapshot failed, so undo will not cover this step. ${reason}`);
        warned.add(reason);
        try {
          history.recordFor(request).fail(reason);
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

      const finish = await begin(request, targets, signal).catch((error: unknown) => {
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
