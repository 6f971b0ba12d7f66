import { appendFileSync, closeSync, mkdirSync, openSync, readFileSync, readSync, rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../paths.js";
import { type Item, type Listings, pacer, type Scan, scan, type Tree } from "./scan.js";
import { contentAt, hashOf } from "./states.js";

/**
 * A copy of the tree as last seen: every content in one file, and an index that gains a line with each snapshot.
 * It is only a cache between commands, since a request keeps its own copy of what it replaced.
 */
export interface Baseline {
  /** Catches up with other processes, and starts afresh when the index is damaged or most of the copy is stale. */
  prepare(): void;
  isEmpty(): boolean;
  /** Copies what has changed. `report` sees the differences before they become the baseline, so a crash loses none. */
  snapshot(report?: (found: Scan) => void, signal?: AbortSignal): Promise<void>;
  contentOf(item: Item): Buffer;
}

type Row = [string, Item["kind"], boolean, number, number, number, number, number, string, number];
type IndexLine = [folder: string, rules?: string, rows?: Row[]][];

const SLACK_BYTES = 64 * 2 ** 20;
const BATCH_BYTES = 4 * 2 ** 20;

function toRow({ name, kind, isRecent, mode, size, ino, mtimeMs, ctimeMs, hash, offset }: Item): Row {
  return [name, kind, isRecent, mode, size, ino, mtimeMs, ctimeMs, hash, offset];
}

function fromRow([name, kind, isRecent, mode, size, ino, mtimeMs, ctimeMs, hash, offset]: Row): Item {
  return { name, kind, isRecent, mode, size, ino, mtimeMs, ctimeMs, hash, offset };
}

export function openBaseline(folder: string, tree: Tree): Baseline {
  const [index, contents] = [join(folder, "index"), join(folder, "contents")];
  const sizeOf = (file: string): number => entryAt(file)?.size ?? 0;
  const indexStamp = (): string => `${sizeOf(index)} ${entryAt(index)?.mtimeMs}`;
  let listings: Listings = new Map();
  let loaded: string | undefined;

  function load(): boolean {
    listings = new Map();
    try {
      for (const line of readFileSync(index, "utf8").split("\n").slice(0, -1)) {
        for (const [path, rules, rows] of JSON.parse(line) as IndexLine) {
          listings.set(path, rules && rows ? { rules, items: rows.map(fromRow) } : undefined);
        }
      }
      return true;
    } catch {
      return false;
    }
  }

  function isMostlyStale(): boolean {
    const stored = sizeOf(contents) + sizeOf(index);
    if (stored < SLACK_BYTES) return false;
    let live = 0;
    for (const listing of listings.values())
      for (const item of listing?.items ?? []) live += 150 + (item.hash ? item.size : 0);
    return stored > 2 * live + SLACK_BYTES;
  }

  async function copy({ differences }: Scan, signal?: AbortSignal): Promise<void> {
    const pace = pacer(signal);
    let written = sizeOf(contents);
    let end = written;
    let batch: Buffer[] = [];
    function flush(): void {
      if (end > written) appendFileSync(contents, Buffer.concat(batch), { mode: 0o600 });
      [batch, written] = [[], end];
    }
    for (const { path, old, item } of differences) {
      if (item?.kind !== "file" && item?.kind !== "link") continue;
      if (pace.isDue()) await pace.pause();
      const content = contentAt(join(tree.root, path), item.kind);
      if (!content) {
        item.kind = "unreadable";
        continue;
      }
      item.size = content.length;
      item.hash = hashOf(content);
      item.offset = item.hash === old?.hash ? old.offset : end;
      if (item.hash === old?.hash) continue;
      batch.push(content);
      end += content.length;
      if (end - written > BATCH_BYTES) flush();
    }
    flush();
  }

  return {
    prepare() {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      if ((loaded !== indexStamp() && !load()) || listings.size === 0 || isMostlyStale()) {
        for (const file of [index, contents]) rmSync(file, { force: true });
        listings = new Map();
      }
      loaded = indexStamp();
    },
    isEmpty: () => listings.size === 0,
    async snapshot(report, signal) {
      const found = await scan(tree, listings, signal);
      await copy(found, signal);
      report?.(found);
      if (found.updates.size === 0) return;
      const line: IndexLine = [...found.updates].map(([path, listing]) =>
        listing ? [path, listing.rules, listing.items.map(toRow)] : [path],
      );
      appendFileSync(index, `${JSON.stringify(line)}\n`, { mode: 0o600 });
      for (const [path, listing] of found.updates) listings.set(path, listing);
      loaded = indexStamp();
    },
    contentOf({ size, offset }) {
      const content = Buffer.alloc(size);
      if (size === 0) return content;
      const descriptor = openSync(contents, "r");
      try {
        readSync(descriptor, content, 0, size, offset);
      } finally {
        closeSync(descriptor);
      }
      return content;
    },
  };
}
