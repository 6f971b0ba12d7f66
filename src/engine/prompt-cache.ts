import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, realpath, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import type { Window } from "./window.js";

/** `NAME.json`, beside `NAME.state`, which is llama.cpp's own file. */
const Entry = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ version: v.literal(1), bytes: v.number(), tokens: v.array(v.number()) }),
);

export const DEFAULT_CACHE_BYTES: number = 4 * 2 ** 30;
/** Loading a token from disk is at least this many times as fast as reading it again. */
const LOAD_ADVANTAGE = 200;
const FEWEST_TOKENS = 32;

/** What a model has read, kept on disk. A failure here costs only time, so none is passed on. */
export interface PromptCache {
  /** Puts the longest stored start of these tokens into the sequence, unless it holds as much already. */
  recall(tokens: readonly number[]): Promise<void>;
  /** Stores what the sequence holds, in place of what had this name. */
  keep(name: string): Promise<void>;
}

export function sharedLength(first: readonly number[], second: readonly number[]): number {
  const different = first.findIndex((token, index) => token !== second[index]);
  return different < 0 ? first.length : different;
}

export async function openPromptCache(
  window: Window,
  model: { file: string; build: string },
  folder: string,
  limit = DEFAULT_CACHE_BYTES,
): Promise<PromptCache> {
  const { size, mtimeMs } = await stat(model.file);
  // The state of other weights, or of another engine, would load without an error and give nonsense.
  const identity = digest(JSON.stringify([await realpath(model.file), size, mtimeMs, model.build]));
  let bytesPerToken = 0;

  function usableLength(stored: readonly number[], wanted: readonly number[]): number {
    const shared = sharedLength(stored, wanted);
    return window.sequence.needsCheckpoints && shared < stored.length ? 0 : shared;
  }

  async function recall(tokens: readonly number[]): Promise<void> {
    const { sequence } = window;
    let best = { gain: sharedLength(sequence.contextTokens, tokens) + FEWEST_TOKENS, stem: "", bytes: 0 };
    for (const name of await readdir(folder).catch(() => [])) {
      if (!name.startsWith(identity) || !name.endsWith(".json")) continue;
      const entry = v.safeParse(Entry, await readFile(join(folder, name), "utf8").catch(() => ""));
      if (!entry.success || entry.output.tokens.length >= sequence.contextSize) continue;
      const { tokens: stored, bytes } = entry.output;
      const gain = usableLength(stored, tokens) - stored.length / LOAD_ADVANTAGE;
      if (gain > best.gain) best = { gain, stem: join(folder, name.slice(0, -".json".length)), bytes };
    }
    if (!best.stem) return;
    try {
      // llama.cpp aborts the whole process on a file that was cut short, as by a power cut.
      if ((await stat(`${best.stem}.state`)).size !== best.bytes) return await forget(best.stem);
      await utimes(`${best.stem}.state`, new Date(), new Date());
      await sequence.loadStateFromFile(`${best.stem}.state`, { acceptRisk: true });
    } catch {
      await forget(best.stem);
    }
  }

  async function keep(name: string): Promise<void> {
    const { sequence } = window;
    const tokens = sequence.contextTokens;
    if (tokens.length < FEWEST_TOKENS || tokens.length * bytesPerToken > limit) return;
    const stem = join(folder, `${identity}-${digest(name)}`);
    const unfinished = `${stem}-${process.pid}`;
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const { fileSize } = await sequence.saveStateToFile(`${unfinished}.state`);
      bytesPerToken = fileSize / tokens.length;
      if (fileSize > limit) return await forget(unfinished);
      await writeFile(`${stem}.json`, JSON.stringify({ version: 1, bytes: fileSize, tokens }));
      await rename(`${unfinished}.state`, `${stem}.state`);
      await prune(folder, limit);
    } catch {
      await forget(unfinished);
    }
  }

  return { recall, keep };
}

/** Drops what was used longest ago, whichever model it belongs to. */
async function prune(folder: string, limit: number): Promise<void> {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".state"));
  const states = await Promise.all(names.map(async (name) => ({ name, ...(await stat(join(folder, name))) })));
  let total = 0;
  for (const { name, size } of states.sort((first, second) => second.mtimeMs - first.mtimeMs)) {
    total += size;
    if (total > limit) await forget(join(folder, name.slice(0, -".state".length)));
  }
}

async function forget(stem: string): Promise<void> {
  await Promise.allSettled([rm(`${stem}.json`), rm(`${stem}.state`)]);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
