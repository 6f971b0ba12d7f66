import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { explain } from "../core/errors.js";
import { warnOfUnknownOptions, warnOnce } from "../core/options.js";
import type { Workspace } from "../core/workspace.js";
import { isInside } from "../tools/files/paths.js";
import { readUserFile } from "../workspace/user-file.js";

const NAMES = ["AGENTS.md", "CLAUDE.md"];
const DEEPEST_IMPORT = 5;
const MOST_FILES = 100;
/** A dependency's file speaks to its own developers. */
const INSTALLED = /^(node_modules|site-packages)$/;
const CODE = /^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))|`[^`\n]*`/gm;
const IMPORT = /(?<!\S)@((?:\\ |\S)+)/g;

/** Standing instructions that are read again before each run. */
export interface Instructions {
  (workspace: Workspace): string | undefined;
  /** Further ones, a text for each file, that hold where this path lies. The model gets each when it first works there. */
  at?(workspace: Workspace, path: string): string[];
}

export interface InstructionOptions {
  /** A folder whose file holds the user's own instructions. They come first. */
  userFolder?: string;
  /** Told of a file that was left out. By default that is a process warning. */
  notify?(text: string): void;
}

/** `AGENTS.md`, else `CLAUDE.md`, from the workspace's root down to its working folder, with the files that they import. */
export function projectInstructions(options: InstructionOptions = {}): Instructions {
  warnOfUnknownOptions("projectInstructions", options, { userFolder: true, notify: true });
  const { userFolder, notify = warnOnce } = options;
  const told = new Set<string>();
  function leaveOut(error: unknown): void {
    const text = `Instructions left out. ${explain(error)}`;
    if (!told.has(text)) notify(text);
    told.add(text);
  }
  const standing = (workspace: Workspace): string | undefined => {
    const folders = new Set([userFolder ?? [], foldersDownTo(workspace.cwd, workspace.root)].flat());
    return sectionsOf([...folders], workspace, leaveOut, userFolder).join("\n\n") || undefined;
  };
  function at(workspace: Workspace, path: string): string[] {
    const { root, cwd } = workspace;
    const real = workspace.resolve(path);
    const isInstalled = relative(root, real)
      .split(sep)
      .some((name) => INSTALLED.test(name));
    if (isInstalled || !isInside(root, real)) return [];
    const deeper = foldersDownTo(real, root).filter((folder) => !isInside(folder, cwd));
    return sectionsOf(deeper, workspace, leaveOut);
  }
  return Object.assign(standing, { at });
}

function foldersDownTo(folder: string, root: string): string[] {
  return folder === root || folder === dirname(folder) ? [folder] : [...foldersDownTo(dirname(folder), root), folder];
}

function sectionsOf(
  folders: string[],
  workspace: Workspace,
  leaveOut: (error: unknown) => void,
  userFolder?: string,
): string[] {
  const { root } = workspace;
  const sections = new Map<string, string>();

  function add(file: string, isOwn: boolean, depth: number): void {
    const real = workspace.resolve(file);
    if (sections.has(real)) return;
    if (depth > DEEPEST_IMPORT) throw new Error(`${file}: imports go at most ${DEEPEST_IMPORT} files deep.`);
    if (sections.size === MOST_FILES) throw new Error(`At most ${MOST_FILES} files are read.`);
    if (depth > 0 && !isOwn && !isInside(root, real)) throw new Error(`${file}: an import must lie in the project.`);
    // A cloned project's file could be a link to a key.
    const { decision, reason } = workspace.access("read", file);
    if (!isOwn && decision !== "allow") throw new Error(`${file}: ${reason}`);
    const text = readUserFile(file)?.trim();
    if (text === undefined && depth > 0) throw new Error(`${file} is imported, but does not exist.`);
    const source = isOwn ? (depth > 0 ? file : "the user") : relative(root, file).replaceAll(sep, "/");
    sections.set(real, text ? `Instructions from ${source}:\n${text}` : "");
    for (const { path, isAlone } of importsIn(text ?? "")) {
      attempt(() => {
        const imported = path.startsWith("~") ? workspace.resolve(path) : resolve(dirname(file), path);
        // Within a sentence, `@types/node` or `@anna` is most likely no file.
        if (isAlone || (existsSync(imported) && statSync(imported).isFile())) add(imported, isOwn, depth + 1);
      });
    }
  }

  function attempt(read: () => void): void {
    try {
      read();
    } catch (error) {
      leaveOut(error);
    }
  }

  for (const folder of folders) {
    attempt(() => {
      const file = findIn(folder);
      if (file) add(file, folder === userFolder, 0);
    });
  }
  return [...sections.values()].filter(Boolean);
}

function importsIn(text: string): { path: string; isAlone: boolean }[] {
  const lines = text.replace(CODE, "``").split("\n");
  return lines.flatMap((line) =>
    [...line.matchAll(IMPORT)].map(([whole, written = ""]) => {
      const path = written.replaceAll("\\ ", " ").replace(/[.,;:!?)]{1,4}$/, "");
      return { path, isAlone: whole === line.trim() && /\.\w+$/.test(path) };
    }),
  );
}

export function findIn(folder: string): string | undefined {
  const present = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
  for (const wanted of NAMES) {
    const name = present.includes(wanted)
      ? wanted
      : present.find((other) => other.toLowerCase() === wanted.toLowerCase());
    if (name) return join(folder, name);
  }
  return undefined;
}
