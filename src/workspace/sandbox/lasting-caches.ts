import { createHash } from "node:crypto";
import { mkdir, readdir, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { gitLayout } from "../git-layout.js";
import { entryAt, realPath } from "../paths.js";

const UNUSED_FOR_MS = 14 * 24 * 3600 * 1000;
const PROJECT_NAME = /^[0-9a-f]{16}$/;

/**
 * The project's folder for build caches, which its worktrees share. Each project has its own, so that one cannot plant
 * a result in another's build. Nothing when it cannot be made, since the caches can also start empty.
 */
export async function lastingCaches(cacheFolder: string, root: string): Promise<string | undefined> {
  const project = gitLayout(root)?.mainCheckout ?? root;
  const folder = join(cacheFolder, createHash("sha256").update(project).digest("hex").slice(0, 16));
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await utimes(folder, new Date(), new Date());
  } catch {
    return undefined;
  }
  await removeUnused(cacheFolder).catch(() => {});
  return realPath(folder);
}

async function removeUnused(cacheFolder: string): Promise<void> {
  for (const name of (await readdir(cacheFolder)).filter((entry) => PROJECT_NAME.test(entry))) {
    const usedAt = entryAt(join(cacheFolder, name))?.mtimeMs ?? Date.now();
    if (Date.now() - usedAt > UNUSED_FOR_MS) await rm(join(cacheFolder, name), { recursive: true, force: true });
  }
}
