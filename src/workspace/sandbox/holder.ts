import { spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { Scratch } from "../scratch.js";

/**
 * An idle process whose namespaces every command joins: a network with a loopback of its own, so that one command
 * reaches the server of another, and the overlays on the user's caches.
 */
export interface Holder {
  pid: number;
  overlaid: readonly string[];
  alive(): boolean;
  close(): void;
}

/** Overlays need bubblewrap 0.11 and a file system that takes them, so the holder does without when it must. */
export async function startHolder(
  bwrap: string,
  scratch: Scratch,
  caches: readonly string[],
): Promise<Holder | undefined> {
  const newFolder = (): string => mkdtempSync(join(scratch.folder, "overlay-"));
  const overlays = caches.flatMap((cache) => ["--overlay-src", cache, "--overlay", newFolder(), newFolder(), cache]);
  const namespaces = ["--unshare-user", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"];
  const child = spawn(bwrap, [...namespaces, ...overlays, "/bin/sh", "-c", "echo $$; read -r _"], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const pid = await new Promise<number | undefined>((resolve) => {
    child.stdout.once("data", (line: Buffer) => resolve(Number(line.toString())));
    child.on("error", () => resolve(undefined)).on("exit", () => resolve(undefined));
  });
  if (!pid) return caches.length > 0 ? startHolder(bwrap, scratch, []) : undefined;

  for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
  return {
    pid,
    overlaid: caches,
    alive: () => child.exitCode === null && child.signalCode === null,
    close: () => void child.stdin.destroy(),
  };
}
