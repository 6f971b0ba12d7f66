import { join } from "node:path";
import { entriesIn, entryAt, isWithin } from "../paths.js";
import { type Zone, zoneOf } from "../zones.js";
import { type Backend, type Machine, proved } from "./backend.js";
import { privateFolders } from "./caches.js";

/** A command has a session of its own, so /dev/tty is never the user's terminal. */
const WRITABLE_DEVICES = ["/dev/null", "/dev/zero", "/dev/full", "/dev/shm", "/dev/tty"];
const READABLE_WHEN_CONFINED = ["/proc", "/dev/random", "/dev/urandom", "/run/systemd/resolve"];

const GAPS = [
  "The network is open to commands: the sandbox is using Landlock, which confines only files. They can also use local sockets, signal other programs, change file modes, and leave a daemon running.",
  "Protected files inside the project are put back after a command instead of being locked, and hidden ones there can be read.",
];

export async function landlock(machine: Machine): Promise<Backend | string | undefined> {
  const launcher = await import("@deepseek-ai/node-addon-system/landlock-run").catch(() => undefined);
  if (!launcher) return undefined;
  const program = launcher.launcherPath();
  const folderVariables = privateFolders(machine);
  const backend: Backend = {
    backend: "landlock",
    gaps: GAPS,
    async confine(argv, env, { zones }) {
      const grants = launcher.grantArgs(landlockGrants(zones, machine.bounds.root, machine.scratch.pipes));
      return {
        argv: [program, ...grants, "--", ...argv],
        env: { ...env, ...folderVariables(zones) },
        falseStart: /^landlock-run: cannot open rule path: .*\n$/,
        noise: /^landlock-run: partial enforcement.*\n/,
      };
    },
  };
  return proved(backend, machine);
}

/**
 * Landlock can only allow. A folder is hidden by allowing everything beside it and beside its ancestors. Those
 * ancestors cannot be listed, which is too high a price in the project itself.
 */
export function landlockGrants(
  zones: readonly Zone[],
  root: string,
  pipes: string,
): { readOnly: string[]; readWrite: string[] } {
  const present = (kind: Zone["kind"]): string[] =>
    zones
      .filter((zone) => zone.kind === kind)
      .map(({ path }) => path || "/")
      .filter(entryAt);
  const hidden = present("hidden");

  function around(path: string): string[] {
    if (hidden.includes(path)) return [];
    if (path === root || !hidden.some((secret) => isWithin(path, secret))) return [path];
    // A rule for a link would apply to its target.
    return entriesIn(path).flatMap((entry) => (entry.isSymbolicLink() ? [] : around(join(path, entry.name))));
  }

  const system = zoneOf(zones, "/").kind === "outside" ? READABLE_WHEN_CONFINED.filter(entryAt) : [];
  return {
    readOnly: [...system, ...present("readable").flatMap(around)],
    readWrite: [...present("writable"), pipes, ...WRITABLE_DEVICES.filter(entryAt)],
  };
}
