import { join } from "node:path";
import { entryAt } from "../paths.js";
import { type Difference, type Item, isUnchanged } from "./scan.js";
import { type Change, isSame, type State, stampOf } from "./states.js";

export interface Period {
  /** By the file system's clock. */
  startedAt: number;
  /** The last moment at which a command that was cut off may still have run. */
  endedAt?: number;
}

function stateOf(item: Item | undefined): State | undefined {
  if (!item) return undefined;
  const { kind, hash } = item;
  const mode = item.mode & 0o7777;
  if (kind === "file" || kind === "link") return { kind, mode, hash };
  return kind === "folder" ? { kind, mode } : { kind: "unsaved", gap: kind };
}

/** Which of the differences are the doing of a command that ran in `period`, each with the item that it replaced. */
export function changesIn(
  differences: readonly Difference[],
  root: string,
  period: Period,
): { change: Change; old?: Item }[] {
  const copied = new Set(differences.flatMap(({ old }) => (old?.hash ? old.ino : [])));

  function afterOf({ path, old, item }: Difference): State | undefined {
    const state = stateOf(item);
    if (!item) return state;
    if (item.kind !== "folder" && item.ctimeMs > (period.endedAt ?? Infinity)) return { kind: "unsaved", gap: "later" };
    // A file that grew past the limit in place holds nothing that was not either copied or the command's own.
    if (item.kind === "large" && old?.kind === "file" && old.ino === item.ino)
      return { kind: "unsaved", gap: "large", stamp: stampOf(item) };
    if (old || item.kind !== "file" || copied.has(item.ino)) return state;
    // A file older than the command was moved in from where no copy is kept, so deleting it would lose it.
    const bornAt = entryAt(join(root, path))?.birthtimeMs ?? 0;
    return bornAt > 0 && bornAt < period.startedAt ? { kind: "unsaved", gap: "moved" } : state;
  }

  return differences.flatMap((difference) => {
    const { path, old, item, isOneSided } = difference;
    if (isOneSided) return [];
    if (old && item) {
      const [before, after] = [stateOf(old), stateOf(item)];
      const isSaved = before?.kind !== "unsaved" && after?.kind !== "unsaved";
      if (isSaved ? isSame(before, after) : isUnchanged(old, item) || item.kind === "repository") return [];
    }
    return { change: { path, before: stateOf(old), after: afterOf(difference) }, old };
  });
}
