import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CinchError, explain } from "../../core/errors.js";
import { lock } from "../../log/lock.js";
import type { RequestKey } from "../checkpoints.js";
import { type Baseline, openBaseline } from "./baseline.js";
import { changesIn, type Period } from "./changes.js";
import type { History } from "./history.js";
import type { Tree } from "./scan.js";
import type { Change } from "./states.js";

/** Ends a watch, and returns the changes that it has recorded. */
export type Finish = () => Promise<Change[]>;

export interface TreeWatcher {
  begin(request: RequestKey, signal?: AbortSignal): Promise<Finish>;
  /** Records the changes of commands that a crash cut off. */
  recover(): Promise<void>;
}

const HEARTBEAT_MS = 100;
const MOST_BASELINES = 8;

/** Each running command needs a baseline to itself, so sessions side by side in one project use one each. */
export function watchTree(folder: string, tree: Tree, history: History): TreeWatcher {
  const baselines = new Map<string, Baseline>();
  /** Names the request while its command runs. Its creation is the start, and its modification the last sign of life. */
  const markerOf = (name: string): string => join(folder, name, "running");

  function claim(name: string): (() => void) | undefined {
    try {
      return lock(join(folder, "locks"), name);
    } catch (error) {
      if (error instanceof CinchError && error.code === "locked") return undefined;
      throw error;
    }
  }

  function prepared(name: string): Baseline {
    const baseline = baselines.get(name) ?? openBaseline(join(folder, name), tree);
    baselines.set(name, baseline);
    baseline.prepare();
    return baseline;
  }

  async function record(baseline: Baseline, request: RequestKey, period: Period): Promise<Change[]> {
    let changes: Change[] = [];
    await baseline.snapshot(({ differences, ignoredFolders }) => {
      const found = changesIn(differences, tree.root, period);
      if (found.length === 0) return;
      const kept = history.recordFor(request);
      for (const { old } of found) if (old?.hash) kept.keep(old.hash, baseline.contentOf(old));
      changes = found.map(({ change }) => change);
      kept.append({ type: "changes", changes, ignoredFolders: ignoredFolders.slice(0, 3) });
    });
    return changes;
  }

  async function recoverOne(name: string): Promise<void> {
    const request: RequestKey = JSON.parse(readFileSync(markerOf(name), "utf8"));
    const { birthtimeMs, mtimeMs } = statSync(markerOf(name));
    try {
      const baseline = prepared(name);
      if (baseline.isEmpty()) throw new CinchError("storage", "Cinch was interrupted, and the snapshot is damaged.");
      await record(baseline, request, { startedAt: birthtimeMs, endedAt: mtimeMs + HEARTBEAT_MS * 1.5 });
    } catch (error) {
      history.recordFor(request).append({ type: "failure", reason: explain(error) });
    }
  }

  async function recover(): Promise<void> {
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const release = name.startsWith("baseline") && existsSync(markerOf(name)) && claim(name);
      if (!release) continue;
      try {
        if (existsSync(markerOf(name))) await recoverOne(name);
      } finally {
        rmSync(markerOf(name), { force: true });
        release();
      }
    }
  }

  function claimAny(): { name: string; release(): void } {
    for (let number = 0; number < MOST_BASELINES; number++) {
      const release = claim(`baseline-${number}`);
      if (release) return { name: `baseline-${number}`, release };
    }
    throw new CinchError("locked", `${MOST_BASELINES} other commands are running in this project.`);
  }

  return {
    recover,
    async begin(request, signal) {
      const { name, release } = claimAny();
      const marker = markerOf(name);
      try {
        const baseline = prepared(name);
        await baseline.snapshot(undefined, signal);
        writeFileSync(`${marker}.part`, JSON.stringify(request), { mode: 0o600 });
        renameSync(`${marker}.part`, marker);
        const startedAt = statSync(marker).birthtimeMs;
        const heartbeat = setInterval(() => utimes(marker, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
        return () =>
          record(baseline, request, { startedAt }).finally(() => {
            clearInterval(heartbeat);
            rmSync(marker, { force: true });
            release();
          });
      } catch (error) {
        release();
        throw error;
      }
    },
  };
}
