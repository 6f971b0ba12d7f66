import { constants, readdirSync, readFileSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from "node:fs";
import { access, mkdir, open, readFile, stat, unlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CinchError, messageOf, systemCode } from "../core/errors.js";
import type { FileInfo, WriteOptions } from "../core/workspace.js";
import { holderOf, waitForLock } from "../log/lock.js";

const MAX_WHOLE_FILE_BYTES = 64 * 2 ** 20;
/** Up to this size a read takes less time than handing it to a thread, and dozens come before the first request. */
const SMALL_FILE_BYTES = 2 ** 16;
/**
 * The lock on writing in a folder. It lies in that folder, where every process finds it whatever its data folder,
 * and its mark is the temporary file too, so the next claimant clears what a kill left.
 */
export const WRITING = ".cinch-write";

const PROBLEMS: Record<string, [CinchError["code"], string]> = {
  ENOENT: ["not_found", "does not exist"],
  ENOTDIR: ["not_found", "has a file where a folder is expected"],
  EEXIST: ["usage", "has a file where a folder is expected"],
  EISDIR: ["usage", "is a folder, not a file"],
  ELOOP: ["usage", "is a link that leads back to itself"],
  ENAMETOOLONG: ["usage", "is too long a name"],
  ERR_INVALID_ARG_VALUE: ["usage", "is not a valid path"],
  EACCES: ["denied", "is out of reach: permission denied"],
  EPERM: ["denied", "is out of reach: permission denied"],
  EBUSY: ["locked", "is held by another program"],
  EROFS: ["denied", "is on a read-only file system"],
  ENOSPC: ["storage", "was not written: the disk is full"],
  EDQUOT: ["storage", "was not written: the disk quota is used up"],
  ESPIPE: ["usage", "is a pipe, socket or device, not a regular file"],
  EFBIG: ["usage", "is too large to handle whole"],
  CHANGED: ["locked", "changed after it was read, so it was left as it is. Read it again"],
};

/** A failed file operation in words that name the path as the caller gave it. */
export function fileError(path: string, error: unknown): CinchError {
  if (error instanceof CinchError) return error;
  const [code, problem] = PROBLEMS[systemCode(error) ?? ""] ?? ["storage", `could not be used: ${messageOf(error)}`];
  return new CinchError(code, `${path} ${problem}.`, { cause: error });
}

export async function fileInfo(path: string): Promise<FileInfo | undefined> {
  const stats = statIfPresent(path);
  return stats && { kind: stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other", size: stats.size };
}

export async function readBytes(path: string, range?: { start: number; length: number }): Promise<Uint8Array> {
  const stats = statSync(path);
  requireRegular(stats);
  if (!range && stats.size > MAX_WHOLE_FILE_BYTES) throw systemError("EFBIG");
  const cut = (bytes: Uint8Array): Uint8Array => bytes.subarray(range?.start, range && range.start + range.length);
  // The kernel's own files claim to be empty, and may keep a reader waiting.
  if (stats.size > 0 && stats.size <= SMALL_FILE_BYTES) return cut(readFileSync(path));
  if (!range || stats.size === 0) return cut(await readFile(path));
  const file = await open(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(range.length, stats.size - range.start)));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, range.start);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

export async function writeAtomically(
  path: string,
  content: Uint8Array,
  { modeOf, expected }: WriteOptions = {},
): Promise<void> {
  const old = statIfPresent(path);
  if (old) {
    requireRegular(old);
    await access(path, constants.W_OK);
  } else {
    await requireUnchanged(path, expected);
    await mkdir(dirname(path), { recursive: true });
  }
  const model = modeOf ? statIfPresent(modeOf) : old;
  const { mark, release } = await waitForLock(dirname(path), WRITING, model ? 0o600 : 0o666);
  try {
    // A rename would part the file from its other names.
    const isShared = old !== undefined && old.nlink > 1;
    if (!isShared) await fill(mark, content, model);
    // Last, since an editor takes no lock.
    await requireUnchanged(path, expected);
    if (isShared) await overwrite(path, content);
    // In one tick with the release, which would otherwise remove the mark of this process's next write.
    else replaceFile(mark, path);
  } finally {
    release();
  }
}

/** Windows refuses a rename over a file that a program holds open, though that mostly lets it be written. */
export function replaceFile(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (process.platform !== "win32" || !["EPERM", "EACCES", "EBUSY"].includes(systemCode(error) ?? "")) throw error;
    writeFileSync(to, readFileSync(from));
    rmSync(from);
  }
}

export async function removeFile(path: string, { expected }: WriteOptions): Promise<void> {
  if (expected === undefined) return unlink(path);
  await requireUnchanged(path, expected);
  const { release } = await waitForLock(dirname(path), WRITING);
  try {
    await requireUnchanged(path, expected);
    await unlink(path);
  } finally {
    release();
  }
}

/** Removes what a write that was killed left in the folder. */
export function clearStrayWrites(folder: string): void {
  try {
    holderOf(folder, (id) => id.startsWith(WRITING));
  } catch {
    // A folder that is gone or closed holds none that could be removed.
  }
}

async function requireUnchanged(path: string, expected: WriteOptions["expected"]): Promise<void> {
  if (expected === undefined) return;
  const now = statIfPresent(path);
  const isUnchanged = expected ? now?.size === expected.length && (await readFile(path)).equals(expected) : !now;
  if (!isUnchanged) throw systemError("CHANGED");
}

async function fill(path: string, content: Uint8Array, model: Stats | undefined): Promise<void> {
  // A command in the sandbox could have put a link in its place.
  const file = await open(path, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    await file.writeFile(content);
    if (!model) return;
    // Only root may give a file away, and some file systems have no modes.
    await file.chown(model.uid, model.gid).catch(() => {});
    await file.chmod(model.mode & 0o777).catch(() => {});
    await file.datasync();
  } finally {
    await file.close();
  }
}

export async function listFolder(path: string): Promise<string[]> {
  const names = readdirSync(path, { withFileTypes: true }).map(async (entry) => {
    const target = entry.isSymbolicLink() ? await stat(join(path, entry.name)).catch(() => entry) : entry;
    return target.isDirectory() ? `${entry.name}/` : entry.name;
  });
  return (await Promise.all(names)).sort();
}

async function overwrite(path: string, content: Uint8Array): Promise<void> {
  const before = await readBytes(path);
  try {
    await writeFile(path, content);
  } catch (error) {
    await writeFile(path, before);
    throw error;
  }
}

function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (systemCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

function requireRegular(stats: Stats): void {
  if (!stats.isFile()) throw systemError(stats.isDirectory() ? "EISDIR" : "ESPIPE");
}

function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}
