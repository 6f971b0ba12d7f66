import { posix } from "node:path";
import { names, UNKNOWN, type Word } from "./words.js";

/** Where a command is judged. Without it, paths are judged by their spelling alone. */
export interface Location {
  root: string;
  cwd: string;
  /** The name of the shell that would run it. Defaults to bash. */
  shell?: string;
  /** What earlier commands have exported, or unset. */
  variables?: Record<string, string | null>;
  /** The text is input for a running program, which may or may not be a shell. */
  isInput?: boolean;
}

export type Place =
  /** The root, a system folder or a home folder, or all that is in one. */
  | "vital"
  /** Something further down in a system folder. */
  | "system"
  | "disk"
  | "scratch"
  | "other";

const SYSTEM_FOLDERS = names("bin boot dev etc lib lib32 lib64 libx32 proc sbin sys usr var system library windows");
const SHARED_FOLDERS = names("opt srv mnt media run snap nix applications volumes private root home users");
/** Where macOS keeps /etc and /var, and where WSL, Cygwin and Git's bash mount Windows' drives. */
const ALIAS_OF_ROOT = /^(?:private\/|(?:(?:mnt|cygdrive)\/[a-z]|c)(?:\/|$))/;
const VITAL = [
  /^$|^(?=[^/]*$).*[*?[]/,
  /^(?:home|users)\/[^/]+$|^program ?(?:files[^/]*|data)$/,
  /^(?:boot|etc|lib\w*|usr|var|system|library|windows)\/(?!tmp$|www$)[^/.]+$/,
  /^usr\/(?:lib\w*\/[^/.]+|local\/(?:bin|lib))$/,
];
const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|mem$|kmem$)|^\/proc\/sysrq-trigger$/;
const SCRATCH = /^(?:\/private)?(?:\/var)?\/tmp\/[^/*?[\0]/;

const WINDOWS_PATH = /^(?:[a-z]:(?:\/|$)|%\w+(?:\(x86\))?%|\$env:|\$home\b)/i;
const WINDOWS_VITAL = [
  /^(?:[a-z]:|%(?:system|home)drive%|\$env:(?:system|home)drive)?(?:\/(?:windows(?:\/(?!temp).+)?|users(?:\/[^/]+)?|program ?(?:files.*|data)?))?$/,
  /^(?:%|\$env:)(?:systemroot|windir)%?(?:\/[^/]+)?$/,
  /^(?:%homedrive%)?(?:%|\$env:|\$)(?:userprofile|homepath|home|programfiles(?:\(x86\))?|programdata|(?:local)?appdata)%?$/,
];

const DRIVE = /^([a-z]):(?=[\\/]|$)/i;
const DRIVES = "/cygdrive";

/** A path on a Windows drive or share, spelled so that the rules for other paths hold for it. */
export function posixSpelling(path: string): string {
  if (!DRIVE.test(path) && !/^\\\\\w/.test(path)) return path;
  return `${DRIVES}/${path.replace(DRIVE, "$1").replace(/^\\\\/, "unc/").replaceAll("\\", "/")}`.toLowerCase();
}

/** The way back from `posixSpelling`. */
export function windowsSpelling(path: string): string {
  return path.replace(/^\/cygdrive\/([a-z])(?:\/|$)/, "$1:/").replace(/^\/cygdrive\/unc\//, "//");
}

/** On Windows a backslash parts names, letter case means nothing, and Git's bash writes C: as /c. */
function onWindows(value: string): string {
  const path = posixSpelling(value).replaceAll("\\", "/").toLowerCase();
  return /^\/[a-z](?:\/|$)/.test(path) ? DRIVES + path : path;
}

/** The path that `value` names from `cwd`, as far as spelling tells. A home folder becomes `/home/NAME`. */
export function resolveFrom(cwd: string, given: string): string {
  const value = cwd.startsWith(`${DRIVES}/`) ? onWindows(given) : given;
  const path = value.replace(/^~([\w.-]*)(?=\/|$)/, (_, user: string) => `/home/${user || "~"}`);
  return posix.normalize(path.startsWith("/") || path.startsWith(UNKNOWN) ? path : `${cwd}/${path}`);
}

export function placeOf(word: Word, cwd: string, location?: Location): Place {
  const typed = word.raw.replace(/["']/g, "").trim().replaceAll("\\", "/");
  if (WINDOWS_PATH.test(typed) && isVitalOnWindows(typed)) return "vital";
  if (word.value === "") return "other";
  const path = resolveFrom(cwd, word.value);
  if (!path.startsWith("/")) return "other";
  if (DISK.test(path)) return "disk";
  const segments = withoutWildcards(path.toLowerCase().split("/").filter(Boolean));
  if (isVital(segments)) return "vital";
  if (location && overlaps(path, posixSpelling(location.root))) return "other";
  if (SCRATCH.test(path)) return isSurely(word) && !path.includes(UNKNOWN) ? "scratch" : "other";
  return SYSTEM_FOLDERS.has(segments[0] ?? "") && segments[0] !== "dev" ? "system" : "other";
}

/** The `cd` before a relative path may fail, and `$folder/*` is the root when the variable turns out empty. */
function isSurely({ value, raw, known }: Word): boolean {
  return value.startsWith("/") && (known || /^"?\$(?:\w+|\{\w+\})"?$/.test(raw));
}

export function isVitalOnWindows(path: string): boolean {
  const segments = posix.normalize(path.toLowerCase().replaceAll("\\", "/")).split("/");
  const folder = withoutWildcards(segments).join("/");
  return (folder !== "" || /^[\\/]/.test(path)) && WINDOWS_VITAL.some((pattern) => pattern.test(folder));
}

export function isEverything(name: string): boolean {
  return /^(?:\.?\*+|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*)$/.test(name);
}

/** All that is in a folder is as good as the folder. */
function withoutWildcards(segments: string[]): string[] {
  return segments.slice(0, segments.findLastIndex((name) => name !== "" && !isEverything(name)) + 1);
}

function isVital(segments: string[]): boolean {
  const path = segments.join("/").replace(ALIAS_OF_ROOT, "");
  return SYSTEM_FOLDERS.has(path) || SHARED_FOLDERS.has(path) || VITAL.some((pattern) => pattern.test(path));
}

function overlaps(path: string, root: string): boolean {
  const [one, other] = [posix.join(path, "/"), posix.join(root, "/")];
  const fixed = one.slice(0, one.search(/[*?[]|$/));
  return one.startsWith(other) || other.startsWith(fixed);
}
