import { constants, type Stats } from "node:fs";
import { access, mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CinchError, messageOf, systemCode } from "../core/errors.js";
import type { FileInfo } from "../core/workspace.js";

const MAX_WHOLE_FILE_BYTES = 64 * 2 ** 20;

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
  EROFS: ["denied", "is on a read-only file system"],
  ENOSPC: ["storage", "was not written: the disk is full"],
  EDQUOT: ["storage", "was not written: the disk quota is used up"],
  ESPIPE: ["usage", "is a pipe, socket or device, not a regular file"],
  EFBIG: ["usage", "is too large to handle whole"],
};

/** A failed file operation in words that name the path as the caller gave it. */
export function fileError(path: string, error: unknown): CinchError {
  if (error instanceof CinchError) return error;
  const [code, problem] = PROBLEMS[systemCode(error) ?? ""] ?? ["storage", `could not be used: ${messageOf(error)}`];
  return new CinchError(code, `${path} ${problem}.`, { cause: error });
}

export async function fileInfo(path: string): Promise<FileInfo | undefined> {
  const stats = await statIfPresent(path);
  return stats && { kind: stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other", size: stats.size };
}

export async function readBytes(path: string, range?: { start: number; length: number }): Promise<Uint8Array> {
  const stats = await stat(path);
  requireRegular(stats);
  if (!range && stats.size > MAX_WHOLE_FILE_BYTES) throw systemError("EFBIG");
  // The kernel's own files claim to be empty.
  if (!range || stats.size === 0)
    return (await readFile(path)).subarray(range?.start, range && range.start + range.length);
  const file = await open(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(range.length, stats.size - range.start)));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, range.start);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

export async function writeAtomically(path: string, content: Uint8Array, modeOf?: string): Promise<void> {
  const old = await statIfPresent(path);
  if (old) {
    requireRegular(old);
    await access(path, constants.W_OK);
    // A rename would part the file from its other names.
    if (old.nlink > 1) return overwrite(path, content);
  } else {
    await mkdir(dirname(path), { recursive: true });
  }
  const model = modeOf ? await statIfPresent(modeOf) : old;
  const temporary = join(dirname(path), `.cinch-${Math.random().toString(36).slice(2)}.tmp`);
  const file = await open(temporary, "wx", model ? 0o600 : 0o666);
  try {
    try {
      await file.writeFile(content);
      if (model) {
        // Only root may give a file away, and some file systems have no modes.
        await file.chown(model.uid, model.gid).catch(() => {});
        await file.chmod(model.mode & 0o777).catch(() => {});
        await file.datasync();
      }
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

export async function listFolder(path: string): Promise<string[]> {
  const names = (await readdir(path, { withFileTypes: true })).map(async (entry) => {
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

async function statIfPresent(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

function requireRegular(stats: Stats): void {
  if (!stats.isFile()) throw systemError(stats.isDirectory() ? "EISDIR" : "ESPIPE");
}

function systemError(code: string): Error {
  return Object.assign(new Error(code), { code });
}
