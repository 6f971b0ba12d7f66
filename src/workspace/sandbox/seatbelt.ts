import { byPrecedence, enclosingFolders, type Zone, zoneOf } from "../zones.js";
import { type Backend, confines, type Limits, type Machine } from "./backend.js";
import { privateFolders } from "./caches.js";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const GAPS = [
  "The macOS sandbox lets commands reach servers on this machine's loopback address, and a daemon can outlive Cinch.",
];

/** Accounts, logging and the temporary folder's location. */
const SERVICES = [
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.system.notification_center",
  "com.apple.system.logger",
  "com.apple.logd",
  "com.apple.bsd.dirhelper",
  "com.apple.FSEvents",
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
  "(allow system-socket)",
  allowServices(SERVICES),
];

const DEVICES = [
  '(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))',
  '(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
];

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

export async function seatbelt(machine: Machine): Promise<Backend | undefined> {
  const folderVariables = privateFolders(machine);
  const backend: Backend = {
    backend: "seatbelt",
    gaps: GAPS,
    confine: async (argv, env, limits) => ({
      argv: [SANDBOX_EXEC, ...seatbeltArguments(limits), "--", ...argv],
      env: { ...env, ...folderVariables(limits.zones) },
    }),
  };
  return (await confines(backend, machine)) ? backend : undefined;
}

/** The last rule that matches decides. Paths travel as parameters, so none can be read as part of the profile. */
export function seatbeltArguments({ zones, network }: Limits): string[] {
  const paths: string[] = [];
  const parameter = (path: string): string => `(param "P${paths.push(path || "/") - 1}")`;
  const rules = zones.toSorted(byPrecedence).flatMap((zone, index, sorted) => {
    const above = zoneOf(sorted.slice(0, index), zone.path);
    const between = enclosingFolders(zone.path, above.path);
    return [
      ...RULES[zone.kind](`(subpath ${parameter(zone.path)})`),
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
