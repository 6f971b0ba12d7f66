import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { entryAt, isWithin, realPath, searchFolders } from "../paths.js";
import { type Bounds, byPrecedence, enclosingFolders, type Zone, zoneOf, zones } from "../zones.js";
import type { Limits } from "./backend.js";

/** Where services keep their sockets. A read-only mount does not stop a connection, so these are replaced. */
const REPLACED = ["/tmp", "/run"];

type View = "--bind" | "--ro-bind" | "absent";

const VIEWS: Record<Zone["kind"], View> = {
  writable: "--bind",
  readable: "--ro-bind",
  protected: "--ro-bind",
  hidden: "absent",
  outside: "absent",
};

/** The bubblewrap arguments that build a command's file system. */
export function mountArguments(limits: Limits, bounds: Bounds, temporary: string, proc: readonly string[]): string[] {
  const machine = zoneOf(limits.zones, "/");
  const wanted = [...limits.zones, ...neededInReplacedFolders(limits.zones, bounds)];
  const mounted: Zone[] = [machine, ...zones("outside", REPLACED)];
  const sealed = machine.kind === "outside" ? ["/", "/run"] : ["/run"];
  const args = [
    ...(machine.kind === "outside" ? [] : [VIEWS[machine.kind], "/", "/"]),
    ...["--dev", "/dev", ...proc, "--tmpfs", "/run", "--bind", temporary, "/tmp"],
  ];

  for (const zone of wanted.sort(byPrecedence)) {
    const [above, view] = [zoneOf(mounted, zone.path), VIEWS[zone.kind]];
    const inPrivateTemporary = dirname(zone.path) === "/tmp";
    if (zone.path === machine.path || (view === VIEWS[above.kind] && !inPrivateTemporary)) continue;
    const entry = entryAt(zone.path);
    // A mount would land on the link's target, which has a zone of its own.
    if (!entry || (entry.isSymbolicLink() && VIEWS[above.kind] !== "absent")) continue;

    // A mount point cannot be renamed, so nothing can move what is guarded out from under its guard.
    for (const path of above.kind === "writable" ? enclosingFolders(zone.path, above.path) : []) {
      args.push("--bind", path, path);
      mounted.push({ path, kind: "writable" });
    }
    mounted.push(zone);
    if (view !== "absent") args.push(`${view}-try`, zone.path, zone.path);
    else if (!entry.isDirectory()) args.push("--ro-bind", "/dev/null", zone.path);
    else {
      args.push("--tmpfs", zone.path);
      sealed.push(zone.path);
    }
  }

  for (const socket of boundSockets()) {
    const view = VIEWS[zoneOf(mounted, socket).kind];
    // With the network, the project's sockets may be those of an earlier command.
    const reachable = view === "--ro-bind" || (view === "--bind" && !limits.network);
    if (reachable) args.push("--ro-bind", "/dev/null", socket);
  }
  return [...args, ...sealed.flatMap((path) => ["--remount-ro", path])];
}

/** The surroundings of a project in /tmp, programs on the `PATH`, and the name servers' addresses. */
function neededInReplacedFolders(all: readonly Zone[], { env, home, confineReads }: Bounds): Zone[] {
  const programs = searchFolders(env.PATH).filter((path) => REPLACED.some((folder) => isWithin(folder, path)));
  const used = [...all.filter(({ kind }) => VIEWS[kind] !== "absent").map(({ path }) => path), ...programs, home ?? ""];
  const inTemporary = used.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  const inRun = [...programs.map(installation), realPath("/etc/resolv.conf")].filter((path) =>
    path.startsWith("/run/"),
  );
  const unclaimed = inTemporary.filter((path) => !all.some((zone) => zone.path === path));
  return [...zones(confineReads ? "outside" : "readable", unclaimed), ...zones("readable", inRun)];
}

/** A version manager's programs are links into the folder beside them. */
function installation(folder: string): string {
  return basename(folder) === "bin" && entryAt(dirname(folder))?.isSymbolicLink() ? dirname(folder) : folder;
}

/** The sockets that programs outside the sandbox have bound to a path. */
function boundSockets(): string[] {
  const paths = readFileSync("/proc/net/unix", "utf8").matchAll(/^\S+(?: +\w+){6} (\/.*)$/gm);
  return [...new Set([...paths].map(([, path = ""]) => path))]
    .filter((path) => !path.startsWith("/dev/") && entryAt(path)?.isSocket())
    .map((path) => realPath(path));
}
