import { join } from "node:path";
import { byPrecedence, enclosingFolders, type Zone, zoneOf } from "../zones.js";
import { type Backend, type Limits, type Machine, proved } from "./backend.js";
import { privateFolders } from "./caches.js";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const GAPS = [
  "The macOS sandbox lets commands reach servers on this machine's loopback address, and a daemon can outlive Cinch.",
];

/** Accounts, logging, preferences, the temporary folder's location, file watching and power assertions. */
const SERVICES = [
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.system.notification_center",
  "com.apple.system.logger",
  "com.apple.logd",
  "com.apple.bsd.dirhelper",
  "com.apple.FSEvents",
  "com.apple.cfprefsd.daemon",
  "com.apple.cfprefsd.agent",
  "com.apple.PowerManagement.control",
];

/** Name look-up and certificate checks. */
const NETWORK_SERVICES = [
  "com.apple.SystemConfiguration.DNSConfiguration",
  "com.apple.SystemConfiguration.configd",
  "com.apple.networkd",
  "com.apple.ocspd",
  "com.apple.trustd.agent",
  "com.apple.SecurityServer",
];

const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)",
  "(allow signal process-info* (target same-sandbox))",
  // It would show the variables of other programs, Cinch's keys among them.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  // Java reads the processor's type by a call that counts as a write.
  '(allow sysctl-write (sysctl-name "kern.grade_cputype"))',
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  "(allow system-socket)",
  allowServices(SERVICES),
];

const DEVICES = [
  '(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))',
  '(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
  '(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))',
  // A terminal that was opened inside the sandbox has this extension, and the user's own does not.
  '(deny file-read-data (regex #"^/dev/ttys[0-9]+"))',
  '(allow file-read-data file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))',
];

/** `mktemp` ignores `TMPDIR` for the user's own temporary folder. Only the names that it makes by default are opened. */
const MKTEMP = '(allow file-read* file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/tmp[.][^/]+"))';

const RULES: Record<Zone["kind"], (filter: string) => string[]> = {
  writable: (filter) => [
    `(allow file-read* file-write* ${filter})`,
    `(allow network-bind (local unix-socket ${filter}))`,
    `(allow network-outbound (remote unix-socket ${filter}))`,
  ],
  readable: (filter) => [`(allow file-read* ${filter})`, `(deny file-write* ${filter})`],
  protected: (filter) => [`(deny file-write* ${filter})`],
  hidden: (filter) => [`(deny file-read* file-write* ${filter})`],
  outside: (filter) => [`(allow file-read-metadata ${filter})`],
};

export async function seatbelt(machine: Machine): Promise<Backend | string> {
  const folderVariables = privateFolders(machine);
  const backend: Backend = {
    backend: "seatbelt",
    gaps: GAPS,
    confine: async (argv, env, limits) => ({
      argv: [SANDBOX_EXEC, ...seatbeltArguments(limits), "--", ...argv],
      // Apple's git and make look their real programs up in this cache, so the user's own must stay unwritable.
      env: { ...env, ...folderVariables(limits.zones), xcrun_db: join(machine.scratch.temporary, "xcrun_db") },
    }),
  };
  return proved(backend, machine);
}

/** The last rule that matches decides. A name counts in either Unicode form. Paths travel as parameters, so none can be read as part of the profile. */
export function seatbeltArguments({ zones, network }: Limits): string[] {
  const paths: string[] = [];
  const parameter = (path: string): string => `(param "P${paths.push(path || "/") - 1}")`;
  const rules = zones.toSorted(byPrecedence).flatMap((zone, index, sorted) => {
    const above = zoneOf(sorted.slice(0, index), zone.path);
    const between = enclosingFolders(zone.path, above.path);
    return [
      ...[...new Set([zone.path, zone.path.normalize("NFC"), zone.path.normalize("NFD")])].flatMap((path) =>
        RULES[zone.kind](`(subpath ${parameter(path)})`),
      ),
      // After the rule for the whole machine, and before those for any folder.
      ...(zone.path === "" ? [MKTEMP] : []),
      // Renaming a folder would move what is guarded below it to a path that no rule names.
      ...(above.kind === "writable"
        ? between.map((path) => `(deny file-write-unlink (literal ${parameter(path)}))`)
        : []),
      // Resolving a path looks at each of its folders.
      ...(above.kind === "hidden" && zone.kind !== "hidden"
        ? [`(allow file-read-metadata (path-ancestors ${parameter(zone.path)}))`]
        : []),
    ];
  });
  const profile = [...BASE, ...rules, ...DEVICES, ...networkRules(network)].join("\n");
  return ["-p", profile, ...paths.map((path, index) => `-DP${index}=${path}`)];
}

function networkRules(network: boolean): string[] {
  const address = network ? "*:*" : "localhost:*";
  const nameLookUp = [
    '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
    allowServices(NETWORK_SERVICES),
  ];
  return [
    `(allow network-bind network-inbound (local ip "${address}"))`,
    `(allow network-outbound (remote ip "${address}"))`,
    ...(network ? nameLookUp : []),
  ];
}

function allowServices(names: readonly string[]): string {
  return `(allow mach-lookup ${names.map((name) => `(global-name "${name}")`).join(" ")})`;
}
