import { count, oneLine } from "../../core/text.js";
import type { Restoration } from "../checkpoints.js";
import type { History, Line } from "./history.js";
import { apply, netChanges, settleIntent } from "./restore.js";

export type Direction = "undo" | "redo";

const MOST_LISTED = 20;
const PARTIAL = "something else changed it during the request, and it is kept as that left it";
const JOB = "A command went on in the background, and what it wrote there may stay.";

/** Takes back the latest request that changed anything, or restores the one that was taken back last. */
export function rewind(direction: Direction, history: History, root: string): Restoration | undefined {
  const isUndo = direction === "undo";
  const candidates = history.records().filter((record) => record.isUndone() !== isUndo);
  for (const record of isUndo ? candidates.toReversed() : candidates) {
    settleIntent(record, root);
    const lines = record.lines();
    const changes = netChanges(lines);
    // A request whose changes are unknown takes its turn too, so that an older one is never undone in its place.
    if (changes.length === 0 && !lines.some(({ type }) => type === "failure" || type === "job")) continue;
    const moves = isUndo ? changes.map(({ path, before, after }) => ({ path, before: after, after: before })) : changes;
    const { restored, skipped } = apply(moves, record, root);
    record.markUndone(isUndo);
    const partial = changes.filter(({ path, isPartial }) => isUndo && isPartial && restored.includes(path));
    const { sessionId = "", text = "" } = lines.find((line) => line.type === "request") ?? {};
    const outcome = {
      sessionId,
      request: text,
      restored,
      skipped: [...skipped, ...partial.map(({ path }) => ({ path, reason: PARTIAL }))],
    };
    return { ...outcome, summary: summarize(direction, outcome, lines) };
  }
  return undefined;
}

function summarize(
  direction: Direction,
  { request, restored, skipped }: Omit<Restoration, "summary">,
  lines: readonly Line[],
): string {
  const subject = `the request "${oneLine(request, 60)}"`;
  const [did, done] = direction === "undo" ? ["Took back", "taken back"] : ["Restored", "restored"];
  const failures = new Set(lines.flatMap((line) => (line.type === "failure" ? line.reason : [])));
  const ignored = new Set(lines.flatMap((line) => (line.type === "changes" && line.ignoredFolders) || []));
  return [
    ...(restored.length > 0
      ? [`${did} the changes to ${count(restored.length, "file")} made for ${subject}:`, ...listed(restored)]
      : [`No file was ${done} for ${subject}.`]),
    ...(skipped.length > 0 ? [`Not ${done}:`, ...listed(skipped.map(({ path, reason }) => `${path}: ${reason}`))] : []),
    ...[...failures].map((reason) => `A snapshot failed, so some of its changes may be unrecorded. ${reason}`),
    ...(direction === "undo" && lines.some(({ type }) => type === "job") ? [JOB] : []),
    ...(ignored.size > 0 && direction === "undo"
      ? [`What commands did in ignored folders, such as ${[...ignored].slice(0, 3).join(", ")}, stays.`]
      : []),
  ].join("\n");
}

function listed(items: readonly string[]): string[] {
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [...items.slice(0, MOST_LISTED), ...more].map((item) => `  ${item}`);
}
