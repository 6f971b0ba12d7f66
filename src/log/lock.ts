import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { CinchError, systemCode } from "../core/errors.js";

export interface Lock {
  /** An empty file, named `ID@PID-START`, whose presence is the claim. */
  mark: string;
  release(): void;
}

const MARK = /^(.+)@(\d+)(?:-(\d+))?$/;
const PATIENCE_MS = 10_000;
/** `ps` gives whole seconds, and some file systems even ones. */
const CLOCK_SLACK_MS = 3000;

/**
 * The lock, or the id of the process that holds it. Each claimant leaves its mark and then looks for others', so two
 * can never both win, and a killed holder's mark is known at once by its dead process.
 */
export function tryLock(folder: string, id: string, mode = 0o600): Lock | number {
  const start = kernelRecord(process.pid)?.start;
  const own = `${id}@${process.pid}${start ? `-${start}` : ""}`;
  const mark = join(folder, own);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!create(mark, mode)) {
    if (isAlive(process.pid, start, mark)) return process.pid;
    rmSync(mark, { force: true });
    return tryLock(folder, id, mode);
  }
  const release = (): void => rmSync(mark, { force: true });
  const holder = holderOf(folder, (other, name) => other === id && name !== own);
  if (holder === undefined) return { mark, release };
  release();
  return holder;
}

/** Makes this process the one writer of a session, and returns the release. */
export function lock(folder: string, id: string): () => void {
  const claim = tryLock(folder, id);
  if (typeof claim !== "number") return claim.release;
  throw new CinchError("locked", `Session ${id} is in use by process ${claim}.`, {
    fix: `Close that one, or work on a copy: cinch sessions fork ${id}`,
  });
}

/** For locks that are held for moments. Two that claim at once both lose, so each waits a time of its own. */
export async function waitForLock(folder: string, id: string, mode?: number): Promise<Lock> {
  for (const deadline = performance.now() + PATIENCE_MS; ; await pause(2 + Math.random() * 20)) {
    const claim = tryLock(folder, id, mode);
    if (typeof claim !== "number") return claim;
    if (performance.now() > deadline)
      throw new CinchError("locked", `Process ${claim} holds a lock in ${folder}.`, { fix: "Wait for it, or end it." });
  }
}

/** A living process that holds one of the chosen locks. The marks of dead ones are removed. */
export function holderOf(folder: string, isChosen: (id: string, name: string) => boolean): number | undefined {
  let holder: number | undefined;
  for (const name of readdirSync(folder)) {
    const [, id, pid, start] = MARK.exec(name) ?? [];
    if (id === undefined || !isChosen(id, name)) continue;
    if (isAlive(Number(pid), start, join(folder, name))) holder = Number(pid);
    else rmSync(join(folder, name), { force: true });
  }
  return holder;
}

function create(file: string, mode: number): boolean {
  try {
    writeFileSync(file, "", { flag: "wx", mode });
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** A zombie still answers signals, and so does another program that has been given the number since. */
export function isAlive(pid: number, start: string | undefined, mark: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (systemCode(error) !== "EPERM") return false;
  }
  const record = kernelRecord(pid);
  if (record && start) return record.state !== "Z" && record.start === start;
  const markedAt = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (process.platform === "win32") return Date.now() - uptime() * 1000 < markedAt + CLOCK_SLACK_MS;
  // Loaded here, since a start seldom needs it.
  const listed = process
    .getBuiltinModule("node:child_process")
    .spawnSync("/bin/ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], {
      encoding: "utf8",
      env: { LC_ALL: "C", TZ: "UTC" },
    });
  const [, state = record?.state, since] = /^\s*(\S)\S*\s+(.+)/.exec(listed.stdout ?? "") ?? [];
  const startedAt = Date.parse(`${since} UTC`) || Date.now() - uptime() * 1000;
  return state !== "Z" && startedAt < markedAt + CLOCK_SLACK_MS;
}

/** Linux alone has it. The start is counted from boot, so no change of the clock moves it. */
function kernelRecord(pid: number): { state?: string; start?: string } | undefined {
  if (process.platform !== "linux") return undefined;
  try {
    const text = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
    return { state: fields[0], start: fields[19] };
  } catch {
    return undefined;
  }
}
