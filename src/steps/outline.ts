import { relative, sep } from "node:path";
import type { Workspace } from "../core/workspace.js";
import { type IgnoreRules, isIgnored, parseIgnoreRules } from "../tools/files/ignore-rules.js";

/** With the heading and the count of what is left out, the outline stays under 200. */
const TOKENS_FOR_PATHS = 175;
const TOKENS_FOR_BRACKETS = 3;
const MOST_FOLDERS_OPENED = 24;
const MOST_NAMES_JUDGED = 300;
const IGNORE_FILE_BYTES = 32_000;
/** Shown as folders, but never worth opening. */
const DULL_FOLDER = /(?:^|\/)(?:\.[^/]+|node_modules|vendor|venv|__pycache__)\/$/;
const NEVER_SHOWN = /^(?:\.git\/?|\.DS_Store)$|\p{Cc}/u;
/** Roughly a syllable. Names made of hashes, digits or other scripts cost far more than their length suggests. */
const TOKEN = /[^\Waeiou\d_]{0,2}[aeiou]{1,2}[b-df-hj-np-tv-z]{0,2}|\.[a-z]{1,2}\b|[ -~]/g;

interface Listing {
  paths: string[];
  /** Entries past those that were judged. */
  unjudged: number;
  rules: IgnoreRules[];
}

/**
 * The project's paths, shallowest first: a folder gives way to its entries while they fit.
 * It opens a few folders and starts no process, since it runs before the first request.
 */
export async function outline(workspace: Workspace): Promise<string | undefined> {
  const prefix = relative(workspace.root, workspace.cwd)
    .split(sep)
    .filter(Boolean)
    .map((name) => `${name}/`);
  const top = await listing(workspace, "", prefix.join(""), await inheritedRules(workspace, prefix));
  if (top.paths.length === 0) return undefined;

  const shown = new Set(fitting(top.paths, TOKENS_FOR_PATHS));
  let room = TOKENS_FOR_PATHS - costOfAll([...shown]);
  const left = top.paths.length - shown.size + top.unjudged;

  const folders = left > 0 ? [] : [...shown].map((path) => ({ path, rules: top.rules }));
  const crowded = new Map<string, string[]>();
  let opened = 0;
  for (const { path, rules } of folders) {
    if (!path.endsWith("/") || DULL_FOLDER.test(path)) continue;
    if (++opened > MOST_FOLDERS_OPENED) break;
    const inside = await listing(workspace, path, prefix.join(""), rules);
    if (inside.paths.length === 0) continue;
    const extra = costOfAll(inside.paths) - cost(path);
    if (inside.unjudged > 0 || extra > room) {
      crowded.set(
        path,
        inside.paths.map((entry) => entry.slice(path.length)),
      );
      continue;
    }
    room -= extra;
    shown.delete(path);
    for (const entry of inside.paths) {
      shown.add(entry);
      // The largest folders tend to matter most, so they get the room that deeper ones would take.
      if (crowded.size === 0) folders.push({ path: entry, rules: inside.rules });
    }
  }

  const share = room / crowded.size - TOKENS_FOR_BRACKETS;
  const described = [...shown].sort().map((path) => {
    const names = crowded.get(path) ?? [];
    const sample = fitting(names, share);
    return sample.length === 0 ? path : `${path} (${sample.join(", ")}${sample.length < names.length ? ", …" : ""})`;
  });
  return `Project files: ${described.join(", ")}${left > 0 ? ` and ${left} more` : ""}`;
}

/** As many as fit: folders, then files, then what starts with a dot. */
function fitting(paths: string[], tokens: number): string[] {
  let room = tokens;
  return paths
    .toSorted((a, b) => rank(a) - rank(b))
    .filter((path) => {
      if (cost(path) > room) return false;
      room -= cost(path);
      return true;
    });
}

/** `folder` is relative to the working folder, and `prefix` leads there from the project's root. */
async function listing(
  workspace: Workspace,
  folder: string,
  prefix: string,
  inherited: IgnoreRules[],
): Promise<Listing> {
  const names = await workspace.list(folder || ".").catch((): string[] => []);
  const own = names.includes(".gitignore") ? await readRules(workspace, `${folder}.gitignore`, prefix + folder) : [];
  const rules = [...inherited, ...own];
  const judged = names.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_NAMES_JUDGED);
  const paths = judged
    .filter((name) => !NEVER_SHOWN.test(name) && !isIgnored(rules, prefix + folder + name))
    .map((name) => folder + name);
  return { paths, unjudged: names.length - judged.length, rules };
}

async function inheritedRules(workspace: Workspace, prefix: string[]): Promise<IgnoreRules[]> {
  const above = prefix.map((_, depth) => prefix.slice(0, depth).join(""));
  const files = above.map((folder) => readRules(workspace, `${workspace.root}/${folder}.gitignore`, folder));
  return (await Promise.all([readRules(workspace, `${workspace.root}/.git/info/exclude`, ""), ...files])).flat();
}

async function readRules(workspace: Workspace, path: string, folder: string): Promise<IgnoreRules[]> {
  const bytes = await workspace.read(path, { start: 0, length: IGNORE_FILE_BYTES }).catch(() => undefined);
  return parseIgnoreRules(new TextDecoder().decode(bytes), folder);
}

function rank(path: string): number {
  return path.startsWith(".") ? 2 : path.endsWith("/") ? 0 : 1;
}

/** Errs high, and includes the comma. */
function cost(path: string): number {
  return Buffer.byteLength(path.replace(TOKEN, "t")) + 1;
}

function costOfAll(paths: string[]): number {
  return paths.reduce((sum, path) => sum + cost(path), 0);
}
