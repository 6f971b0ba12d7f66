import { mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { messageOf } from "../../core/errors.js";
import { settingsText } from "../git-layout.js";
import { entryAt } from "../paths.js";

const MAX_REMEMBERED_BYTES = 1 << 20;

/** The lines that `git init`, `git clone` and naming an author write. None of them makes git run anything. */
const PLAIN_GIT_SETTING =
  /^\s*($|\[(core|user|extensions|(remote|branch) "[^"\\]*")\]\s*$|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|objectformat|refstorage|name|email|url|fetch|remote|merge)\s*=[^\\]*$)/i;

/** Returns the paths that it had to put right. */
type Check = () => string[];

/**
 * A mount cannot guard a path that does not exist, or a link. Those are looked at again after the command, and what
 * has appeared is set aside. Without mounts (`unlocked`), the protected files that do exist are compared as well,
 * but only once: while a job runs for hours, a change is more likely the user's own.
 */
export function watchProtected(paths: readonly string[], root: string, unlocked: boolean): () => string[] {
  let checks = paths.flatMap(checkOfUnmountable);
  let firstChecks = unlocked ? paths.flatMap(checksOfContent) : [];
  return () => {
    const due = [...checks, ...firstChecks];
    firstChecks = [];
    return due.flatMap((check) => {
      try {
        return check().map(
          (aside) =>
            `A command may not change what runs outside the sandbox, so its change was moved to ${relative(root, aside)}.`,
        );
      } catch (error) {
        checks = checks.filter((other) => other !== check);
        return `A command changed a protected file, and that could not be undone: ${messageOf(error)}.`;
      }
    });
  };
}

function checkOfUnmountable(path: string): Check[] {
  const entry = entryAt(path);
  if (entry?.isSymbolicLink()) {
    const target = readlinkSync(path);
    const isUnchanged = (): boolean => entryAt(path)?.isSymbolicLink() === true && readlinkSync(path) === target;
    return [() => (isUnchanged() ? [] : setAside(path))];
  }
  if (entry) return [];
  return [() => (basename(path) === ".git" && entryAt(path)?.isDirectory() ? disarm(path) : setAside(path))];
}

function checksOfContent(path: string): Check[] {
  const entry = entryAt(path);
  if (entry?.isDirectory()) {
    const names = namesIn(path);
    const files = names.map((name) => join(path, name)).filter((file) => entryAt(file)?.isFile());
    const added = (): string[] => namesIn(path).filter((name) => !names.includes(name));
    return [() => added().flatMap((name) => setAside(join(path, name))), ...files.flatMap(checksOfContent)];
  }
  if (!entry?.isFile() || entry.size > MAX_REMEMBERED_BYTES || path.endsWith(".sample")) return [];
  const content = readFileSync(path);
  return [
    () => {
      const now = entryAt(path);
      // A project or repository that was removed as a whole is not brought back in part.
      if (!now && !entryAt(dirname(dirname(path)))) return [];
      if (now?.isFile() && now.mode === entry.mode && now.size === entry.size && readFileSync(path).equals(content))
        return [];
      const aside = setAside(path);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { mode: entry.mode });
      return aside;
    },
  ];
}

/** A new repository may stay, since `git init` and `cargo new` are ordinary work, but nothing in it may run. */
function disarm(repository: string): string[] {
  const hooks = join(repository, "hooks");
  const live = entryAt(hooks)?.isDirectory()
    ? namesIn(hooks)
        .filter((name) => !name.includes("."))
        .map((name) => join(hooks, name))
    : [hooks];
  const moved = [...live, join(repository, "commondir"), join(repository, "config.worktree")].flatMap(setAside);

  const config = join(repository, "config");
  const text = settingsText(config);
  const plain = text
    .split("\n")
    .filter((line) => PLAIN_GIT_SETTING.test(line))
    .join("\n");
  const entry = entryAt(config);
  if (!entry || (entry.isFile() && entry.size === Buffer.byteLength(plain))) return moved;
  moved.push(...setAside(config));
  writeFileSync(config, plain, { flag: "wx" });
  return moved;
}

function setAside(path: string): string[] {
  if (!entryAt(path)) return [];
  let aside = `${path}.blocked`;
  for (let attempt = 2; entryAt(aside); attempt++) aside = `${path}.blocked-${attempt}`;
  renameSync(path, aside);
  return [aside];
}

function namesIn(folder: string): string[] {
  return entryAt(folder)?.isDirectory() ? readdirSync(folder) : [];
}
