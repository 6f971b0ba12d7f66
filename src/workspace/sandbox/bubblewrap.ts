import { CinchError } from "../../core/errors.js";
import { findProgram } from "../paths.js";
import { zones } from "../zones.js";
import { type Backend, type Machine, proved } from "./backend.js";
import { cachesToOverlay, privateFolders } from "./caches.js";
import { type Holder, startHolder } from "./holder.js";
import { mountArguments } from "./mounts.js";

/** Without a user namespace and with capabilities, root could mount a read-only folder writable again. */
const ISOLATION = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"],
  ...["--die-with-parent", "--new-session", "--as-pid-1", "--info-fd", "4"],
];

/**
 * The first process of the command's namespace. Everything there dies with it, so it stays for as long as anything
 * that the shell started. Inside the namespace, `kill -0 -1` asks whether there is any other process.
 */
const SUPERVISOR = `
exec 2>/dev/null
(exec "$@" 2>&1 3>&- 4>&-)
code=$?
if kill -0 -1; then echo "$code+" >&3; sleep 0.02; else echo "$code" >&3; fi
while kill -0 -1; do sleep 0.2; done
exit $code`;

/** Most containers mask parts of /proc, and the kernel then refuses a new one. */
const PROC_MOUNTS = [
  ["--proc", "/proc"],
  ["--ro-bind", "/proc", "/proc"],
];

/** Another program removed a socket or a file between the listing of the mounts and the making of them. */
const LOST_MOUNT_POINT =
  /^bwrap: Can't (?:create file|mkdir|bind mount|mount|find source path|get type of source) .*\n$/;

const NO_SHARED_NETWORK =
  "The sandbox cannot share a network between commands here, so a server is reachable only from the command that started it.";

interface Shared {
  nsenter: string;
  holder: Promise<Holder | undefined>;
}

export async function bubblewrap(machine: Machine): Promise<Backend | string | undefined> {
  const bwrap = findProgram("bwrap", machine.programFolders);
  if (!bwrap) return undefined;
  const nsenter = findProgram("nsenter", machine.programFolders);
  const holder = nsenter && (await startHolder(bwrap, machine.scratch, cachesToOverlay(machine)));

  if (holder) {
    const backend = await firstThatConfines(machine, bwrap, { nsenter, holder: Promise.resolve(holder) });
    if (typeof backend === "object") return backend;
    holder.close();
  }
  return firstThatConfines(machine, bwrap);
}

async function firstThatConfines(machine: Machine, bwrap: string, shared?: Shared): Promise<Backend | string> {
  let tried: Backend | string = "";
  for (const proc of PROC_MOUNTS) {
    tried = await proved(backendWith(machine, bwrap, proc, shared), machine);
    if (typeof tried === "object") break;
  }
  return tried;
}

function backendWith(machine: Machine, bwrap: string, proc: readonly string[], shared?: Shared): Backend {
  const { bounds, scratch } = machine;
  const folderVariables = privateFolders(machine);

  /** Another program may have killed the holder, and its number may then be reused. */
  async function liveHolder(of: Shared): Promise<Holder> {
    of.holder = of.holder.then((holder) =>
      holder?.alive() ? holder : startHolder(bwrap, scratch, cachesToOverlay(machine)),
    );
    const holder = await of.holder;
    if (!holder)
      throw new CinchError("unsupported", "The sandbox has stopped working.", { fix: "Run `cinch doctor`." });
    return holder;
  }

  return {
    backend: "bubblewrap",
    gaps: shared ? [] : [NO_SHARED_NETWORK],
    async confine(argv, env, { network, zones: given }) {
      const holder = shared && (await liveHolder(shared));
      const all = [...given, ...zones("writable", holder?.overlaid ?? [])];
      const joined = holder && [shared.nsenter, "-t", String(holder.pid), "-U", "-m", ...(network ? [] : ["-n"])];
      return {
        argv: [
          ...(joined ? [...joined, "--preserve-credentials", bwrap] : [bwrap, ...(network ? [] : ["--unshare-net"])]),
          ...ISOLATION,
          ...mountArguments({ zones: all, network }, bounds, scratch.temporary, proc),
          ...["--chdir", bounds.cwd, "/bin/sh", "-c", SUPERVISOR, "sandbox", ...argv],
        ],
        env: { ...env, ...folderVariables(all) },
        supervised: true,
        falseStart: LOST_MOUNT_POINT,
      };
    },
    async expose(listener) {
      if (!shared) return undefined;
      const { pid } = await liveHolder(shared);
      const enter = [shared.nsenter, "-t", String(pid), "-U", "-n", "--preserve-credentials"];
      return (await import("../live/forward.js")).forward(enter, listener);
    },
    close: () => void shared?.holder.then((holder) => holder?.close()),
  };
}
