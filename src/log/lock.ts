import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { CinchError, systemCode } from "../core/errors.js";

const held = new Set<string>();

/**
 * Makes this process the one writer of a session, and returns the release. Each claimant leaves its mark and then
 * looks for others', so two can never both win, and a killed writer's mark is known at once by its dead process.
 */
export function lock(folder: string, id: string): () => void {
  const mark = join(folder, `${id}@${process.pid}`);
  if (held.has(mark)) throw locked(id, process.pid);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(mark, "", { mode: 0o600 });
  held.add(mark);
  const release = (): void => {
    held.delete(mark);
    rmSync(mark, { force: true });
  };
  for (const name of readdirSync(folder)) {
    const other = join(folder, name);
    if (other === mark || !name.startsWith(`${id}@`)) continue;
    const pid = Number(name.slice(id.length + 1));
    if (isAlive(pid, other)) {
      release();
      throw locked(id, pid);
    }
    rmSync(other, { force: true });
  }
  return release;
}

function isAlive(pid: number, mark: string): boolean {
  // After a restart the number may belong to another program.
  if ((statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - uptime() * 1000) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

function locked(id: string, pid: number): CinchError {
  return new CinchError("locked", `Session ${id} is in use by process ${pid}.`, {
    fix: `Close that one, or work on a copy: cinch sessions fork ${id}`,
  });
}
