import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CinchError, explain } from "../../core/errors.js";
import { isDiskFull } from "../../log/file-journal.js";
import { tryLock } from "../../log/lock.js";
import type { RequestKey } from "../checkpoints.js";
import { type Baseline, openBaseline } from "./baseline.js";
import { changesIn, type Period, withoutOthers } from "./changes.js";
import type { History } from "./history.js";
import { timedChanges } from "./restore.js";
import type { Tree } from "./scan.js";
import { type Change, contentAt } from "./states.js";

/** Ends a watch, and returns the changes that it has recorded. */
export type Finish = () => Promise<Change[]>;

export interface TreeWatcher {
  begin(request: RequestKey, signal?: AbortSignal): Promise<Finish>;
  /** Brings a baseline up to date, and watches nothing. */
  fill(signal: AbortSignal): Promise<void>;
  /** Records the changes of commands that a crash cut off. */
  recover(): Promise<void>;
}

interface Running extends RequestKey {
  /** When the snapshot before its command began. */
  since?: number;
}

const COARSEST_CLOCK_MS = 2000;
const HEARTBEAT_MS = 100;
const MOST_BASELINES = 8;

/** Each running command needs a baseline to itself, so sessions side by side in one project use one each. */
export function watchTree(folder: string, tree: Tree, history: History): TreeWatcher {
  const baselines = new Map<string, Baseline>();
  /** Names the request while its command runs. Its creation is the start, and its modification the last sign of life. */
  const markerOf = (name: string): string => join(folder, name, "running");

  const marked = (): string[] =>
    (existsSync(folder) ? readdirSync(folder) : []).filter(
      (name) => name.startsWith("baseline") && existsSync(markerOf(name)),
    );

  function runningIn(name: string): Running | undefined {
    try {
      const running: Running = JSON.parse(readFileSync(markerOf(name), "utf8"));
      return typeof running.text === "string" ? running : undefined;
    } catch {
      return undefined;
    }
  }

  function claim(name: string): (() => void) | undefined {
    const claimed = tryLock(join(folder, "locks"), name);
    return typeof claimed === "number" ? undefined : claimed.release;
  }

  function prepared(name: string): Baseline {
    const baseline = baselines.get(name) ?? openBaseline(join(folder, name), tree);
    baselines.set(name, baseline);
    baseline.prepare();
    return baseline;
  }

  /** What other sessions have recorded since the command began. A write that is under way counts as done. */
  function changesOfOthers({ sessionId, since = Infinity }: Running): Change[] {
    const recent = history.records().filter((other) => other.writtenAt() > since - COARSEST_CLOCK_MS);
    return recent
      .flatMap((other) => (other.sessionId() === sessionId ? [] : timedChanges(other, tree.root)))
      .filter(({ at }) => at >= since)
      .sort((one, other) => one.at - other.at)
      .flatMap(({ changes }) => changes);
  }

  async function record(baseline: Baseline, running: Running, period: Period): Promise<Change[]> {
    const { differences, ignoredFolders } = await baseline.compare();
    const all = changesIn(differences, tree.root, period);
    const found = all.length > 0 ? withoutOthers(all, changesOfOthers(running)) : [];
    if (found.length === 0) return [];
    const own = history.recordFor(running);
    const changes = found.map(({ change }) => change);
    try {
      for (const { old, movedTo } of found) {
        const content = old?.hash && (movedTo ? contentAt(join(tree.root, movedTo), "file") : baseline.contentOf(old));
        if (content) own.keep(old.hash, content);
      }
      if (isOverlapped(running)) own.append({ type: "overlap" });
      own.append({ type: "changes", at: Date.now(), changes, ignoredFolders: ignoredFolders.slice(0, 3) });
    } catch (error) {
      own.dropUnused();
      throw error;
    }
    return changes;
  }

  /** Whether a command of another session is running now, whose changes so far cannot be told from this one's. */
  function isOverlapped({ sessionId }: Running): boolean {
    return marked().some((name) => (runningIn(name)?.sessionId ?? sessionId) !== sessionId);
  }

  async function recoverOne(name: string): Promise<void> {
    const running = runningIn(name);
    try {
      const baseline = prepared(name);
      if (!running || baseline.isEmpty())
        throw new CinchError("storage", "Cinch was interrupted, and the snapshot is damaged.");
      const { birthtimeMs, mtimeMs } = statSync(markerOf(name));
      await record(baseline, running, { startedAt: birthtimeMs, endedAt: mtimeMs + HEARTBEAT_MS * 1.5 });
    } catch (error) {
      if (isDiskFull(error)) throw error;
      history.recordFor(running ?? { sessionId: "", index: Date.now(), text: "" }).fail(explain(error));
    }
    rmSync(markerOf(name), { force: true });
  }

  async function recover(): Promise<void> {
    for (const name of marked()) {
      const release = claim(name);
      if (!release) continue;
      try {
        if (existsSync(markerOf(name))) await recoverOne(name);
      } finally {
        release();
      }
    }
  }

  function claimAny(): { name: string; release(): void } {
    for (let number = 0; number < MOST_BASELINES; number++) {
      const release = claim(`baseline-${number}`);
      if (release && !existsSync(markerOf(`baseline-${number}`))) return { name: `baseline-${number}`, release };
      release?.();
    }
    throw new CinchError("locked", `${MOST_BASELINES} other commands are running in this project.`);
  }

  return {
    recover,
    async fill(signal) {
      const { name, release } = claimAny();
      try {
        await prepared(name).snapshot(signal);
      } finally {
        release();
      }
    },
    async begin(request, signal) {
      const { name, release } = claimAny();
      const marker = markerOf(name);
      try {
        const baseline = prepared(name);
        const running = { ...request, since: Date.now() };
        await baseline.snapshot(signal);
        writeFileSync(`${marker}.part`, JSON.stringify(running), { mode: 0o600 });
        renameSync(`${marker}.part`, marker);
        const startedAt = statSync(marker).birthtimeMs;
        const heartbeat = setInterval(() => utimes(marker, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
        return async () => {
          try {
            const changes = await record(baseline, running, { startedAt });
            rmSync(marker, { force: true });
            return changes;
          } catch (error) {
            // The baseline has the only copy of what the command replaced. The marker guards it until there is room.
            if (!isDiskFull(error)) rmSync(marker, { force: true });
            throw error;
          } finally {
            clearInterval(heartbeat);
            release();
          }
        };
      } catch (error) {
        release();
        throw error;
      }
    },
  };
}
