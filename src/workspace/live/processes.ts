import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** What Linux tells of a process. Other systems have no /proc, so there a command seems to have no processes. */
export interface Process {
  pid: number;
  name: string;
  parent: number;
  group: number;
  /** Processor time so far, its ended children's included, in hundredths of a second. */
  ticks: number;
}

export interface Listener {
  port: number;
  /** The loopback address that reaches it. */
  host: string;
}

type Wait = "read" | "select" | "epoll";

/** The numbers of the system calls in which a program waits for a descriptor that /proc can name. */
const WAITS: Partial<Record<string, Record<string, Wait>>> = {
  x64: { 0: "read", 19: "read", 23: "select", 270: "select", 232: "epoll", 281: "epoll", 441: "epoll" },
  arm64: { 63: "read", 65: "read", 72: "select", 22: "epoll", 441: "epoll" },
};
const LISTENING = /^ *\d+: (\w+):(\w+) \S+ 0A(?: +\S+){5} +(\d+)/gm;

/** A process may end between any two reads. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return process.platform === "linux" ? read() : undefined;
  } catch {
    return undefined;
  }
}

const text = (path: string): string => orNothing(() => readFileSync(`/proc/${path}`, "latin1")) ?? "";
const names = (path: string): string[] => orNothing(() => readdirSync(`/proc/${path}`)) ?? [];

export function openFile(pid: number, descriptor: number | string): string {
  return orNothing(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) ?? "";
}

/** The leader's process group, and all that descends from it. */
export function processesOf(leader: number): Process[] {
  const all = names("").flatMap((pid): Process[] => {
    const [, name, rest] = (/^\d/.test(pid) && /\((.*)\) (.*)/s.exec(text(`${pid}/stat`))) || [];
    if (name === undefined || !rest) return [];
    const [, parent = 0, group = 0, ...fields] = rest.split(" ", 15).map(Number);
    return [{ pid: Number(pid), name, parent, group, ticks: fields.slice(-4).reduce((sum, part) => sum + part, 0) }];
  });
  const family = new Set(all.filter(({ group }) => group === leader));
  for (const { pid } of family) for (const other of all) if (other.parent === pid) family.add(other);
  return [...family];
}

export function listenersOf({ pid }: Process): Listener[] {
  const files = new Set(names(`${pid}/fd`).map((descriptor) => openFile(pid, descriptor)));
  return [...(text(`${pid}/net/tcp`) + text(`${pid}/net/tcp6`)).matchAll(LISTENING)]
    .filter(([, , , inode]) => files.has(`socket:[${inode}]`))
    .map(([, address = "", port = ""]) => ({
      port: Number.parseInt(port, 16),
      host: /^0{24}01000000$/.test(address) ? "::1" : "127.0.0.1",
    }));
}

/** Whether one of its threads is blocked until such a file has something to read. */
export function waitsFor({ pid }: Process, isInput: (file: string) => boolean): boolean {
  return names(`${pid}/task`).some((thread) => {
    const [call = "", argument] = text(`${pid}/task/${thread}/syscall`).split(" ");
    const wait = WAITS[process.arch]?.[call];
    const first = Number(argument);
    if (wait === "read") return isInput(openFile(pid, first));
    // `select` names only how many descriptors it covers, and a line editor covers the first alone.
    if (wait === "select") return first === 1 && isInput(openFile(pid, 0));
    const watched = wait ? [...text(`${pid}/fdinfo/${first}`).matchAll(/^tfd: +(\d+)/gm)] : [];
    return watched.some(([, descriptor = ""]) => isInput(openFile(pid, descriptor)));
  });
}
