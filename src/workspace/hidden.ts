import { dirname, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { CinchError } from "../core/errors.js";
import { entriesIn, entryAt, isWithin, realPath } from "./paths.js";
import { type Zone, zones } from "./zones.js";

/** Hidden paths that hold wildcards. */
export interface HiddenPatterns {
  /** The zone that hides a real path, even one that has only just been made. */
  covering(path: string): Zone[];
  /** Everything that matches now, and what the links among it lead to. A sandbox can hide only what it is given by name. */
  present(): Zone[];
}

const WILDCARD = /[*?[{]/;
/** Each is a mount, made anew for every command. */
const MOST_MATCHES = 500;
const MOST_NAMES_READ = 500_000;

/** The absolute form of an entry. As in `.gitignore`, a pattern without a slash holds at any depth. */
export function anchored(root: string, entry: string): string {
  return resolve(root, WILDCARD.test(entry) && !/[\\/]./.test(entry) ? join("**", entry) : entry);
}

export function hiddenPatterns(paths: readonly string[]): HiddenPatterns {
  const patterns = paths.flatMap((path) => {
    // Brackets in the name of a folder that exists are no pattern.
    let folder = path;
    while (!entryAt(folder) && dirname(folder) !== folder) folder = dirname(folder);
    const glob = relative(folder, path).replaceAll(sep, "/");
    if (!WILDCARD.test(glob)) return [];
    const isMatch = picomatch(glob.normalize(), { dot: true, nocase: true, nonegate: true, noextglob: true });
    const matches = (name: string): boolean => isMatch(name.normalize());
    const depth = glob.includes("**") ? Infinity : glob.split("/").length;
    return { path, folder: realPath(folder), matches, depth };
  });

  function find({ path, folder, matches, depth }: (typeof patterns)[number]): string[] {
    const found: string[] = [];
    let read = 0;
    function walk(inner: string, levels: number): void {
      for (const entry of levels > 0 ? entriesIn(join(folder, inner)) : []) {
        const name = inner + entry.name;
        if (matches(name)) found.push(join(folder, name));
        else if (entry.isDirectory()) walk(`${name}/`, levels - 1);
        if (++read > MOST_NAMES_READ) throw tooWide(path, `spans more than ${MOST_NAMES_READ} files`);
        if (found.length > MOST_MATCHES) throw tooWide(path, `matches more than ${MOST_MATCHES} files`);
      }
    }
    walk("", depth);
    return found.flatMap((file) => [file, realPath(file)]);
  }

  return {
    covering: (path) =>
      patterns.flatMap(({ folder, matches }) => {
        const names = isWithin(folder, path)
          ? path.split(sep).filter(Boolean).slice(folder.split(sep).filter(Boolean).length)
          : [];
        const last = names.findLastIndex((_, index) => matches(names.slice(0, index + 1).join("/")));
        return last === -1 ? [] : zones("hidden", [join(folder, ...names.slice(0, last + 1))]);
      }),
    present: () => zones("hidden", patterns.flatMap(find)),
  };
}

function tooWide(pattern: string, problem: string): CinchError {
  return new CinchError("config", `The hidden path ${pattern} ${problem}, which is too many to hide.`, {
    fix: "Hide their folder, or narrow the pattern.",
  });
}
