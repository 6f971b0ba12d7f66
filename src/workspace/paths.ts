import {
  accessSync,
  constants,
  type Dirent,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  type Stats,
} from "node:fs";
import { basename, delimiter, dirname, extname, isAbsolute, join, resolve, sep, win32 } from "node:path";
import { type Environment, variableOf } from "./environment.js";
import { comparable, plainSpelling } from "./path-spellings.js";

const MAX_LINKS = 40;
const WINDOWS_PROGRAMS = [".exe", ".com", ".cmd", ".bat"];

/** What is at the path, without following a last link. Nothing when it is missing or out of reach. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Follows links as far as the path exists. A dangling link counts as its target, where a write would land. */
export function realPath(absolute: string, linksLeft = MAX_LINKS): string {
  const missing: string[] = [];
  let existing = absolute;
  while (!entryAt(existing) && dirname(existing) !== existing) {
    missing.push(basename(existing));
    existing = dirname(existing);
  }
  const rest = missing.reverse().join(sep);
  try {
    return plainSpelling(join(realpathSync.native(existing), rest));
  } catch {
    if (linksLeft === 0 || !entryAt(existing)?.isSymbolicLink()) return absolute;
    return realPath(resolve(realPath(dirname(existing)), readlinkSync(existing), rest), linksLeft - 1);
  }
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normal. */
export function isWithin(folder: string, path: string): boolean {
  const [outer, inner] = [comparable(folder), comparable(path)];
  return (
    inner.startsWith(outer) && (inner.length === outer.length || inner[outer.length] === sep || outer.endsWith(sep))
  );
}

/** The absolute folders of a `PATH` variable. */
export function searchFolders(variable = ""): string[] {
  return variable
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => resolve(folder));
}

/** On Windows npm puts a shell script with no ending beside each batch file, and that one cannot be started. */
export function findProgram(name: string, folders: readonly string[]): string | undefined {
  const needsEnding = process.platform === "win32" && !WINDOWS_PROGRAMS.includes(extname(name).toLowerCase());
  const names = needsEnding ? WINDOWS_PROGRAMS.map((ending) => name + ending) : [name];
  return folders.flatMap((folder) => names.map((each) => join(folder, each))).find(isProgram);
}

export function isProgram(path: string): boolean {
  if (!entryAt(path)) return false;
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** None when the folder is missing or out of reach. */
export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** One of the programs that Windows comes with. */
export function windowsProgram(name: string, env: Environment = process.env): string {
  return win32.join(variableOf(env, "SYSTEMROOT") ?? "C:\\Windows", "System32", name);
}
