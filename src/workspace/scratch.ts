import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileError } from "./files.js";

const MAX_KEPT_FILES = 32;
export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/**
 * Reads the live process groups, a line at each change. Its input ends when Cinch does, however that happens.
 * Go and overlays leave folders that nobody may write, hence the `chmod`.
 */
const REAPER = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf "$1" || { sleep 1; chmod -R u+rwX "$1"; rm -rf "$1"; }`;

/** A private folder and a set of process groups, neither of which outlives Cinch. */
export interface Scratch {
  folder: string;
  /** Commands may write here. */
  temporary: string;
  /** Commands may only read here, so they cannot plant a link where Cinch writes next. */
  kept: string;
  pipes: string;
  /** A new path in `kept`. The oldest files there make way. */
  nextKeptFile(): string;
  /** Returns the function that releases the group once it has ended. */
  reapOnExit(group: number): () => void;
  close(): Promise<void>;
}

export function openScratch(): Scratch {
  const folder = makeFolder();
  const [temporary, kept, pipes] = [join(folder, "tmp"), join(folder, "output"), join(folder, "pipes")];
  for (const path of [temporary, kept, pipes]) mkdirSync(path);

  const reaper = process.platform === "win32" ? undefined : startReaper(folder);
  const groups = new Set<number>();
  const report = (): void => reaper?.tell([...groups].join(" "));
  let keptFiles = 0;
  return {
    folder,
    temporary,
    kept,
    pipes,
    nextKeptFile() {
      rmSync(join(kept, `${++keptFiles - MAX_KEPT_FILES}.txt`), { force: true });
      return join(kept, `${keptFiles}.txt`);
    },
    reapOnExit(group) {
      groups.add(group);
      report();
      return () => {
        groups.delete(group);
        report();
      };
    },
    async close() {
      await rm(folder, { recursive: true, force: true }).catch(() => {});
      reaper?.end();
    },
  };
}

function makeFolder(): string {
  try {
    return realpathSync.native(mkdtempSync(join(tmpdir(), "cinch-")));
  } catch (error) {
    throw fileError(`The temporary folder ${tmpdir()}`, error);
  }
}

function startReaper(folder: string): { tell(line: string): void; end(): void } {
  const child = spawn("/bin/sh", ["-c", REAPER, "cinch-reaper", folder], {
    cwd: "/",
    env: { PATH: SYSTEM_PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const input = child.stdin as Socket;
  input.on("error", () => {}).unref();
  child.on("error", () => {}).unref();
  return { tell: (line) => void input.write(`${line}\n`), end: () => void input.end() };
}
