import { mkdirSync, symlinkSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "../environment.js";
import { entryAt, isWithin, realPath } from "../paths.js";
import { type Zone, zoneOf } from "../zones.js";
import type { Machine } from "./backend.js";

interface Cache {
  /** The variable that moves it. */
  variable?: string;
  /** Where it is otherwise, relative to the home folder. */
  folder: string;
  /** It holds installed dependencies, so an empty one in its place would break a build that has no network. */
  store?: boolean;
}

const CACHES: readonly Cache[] = [
  { variable: "XDG_CACHE_HOME", folder: ".cache" },
  { variable: "GOCACHE", folder: ".cache/go-build" },
  { variable: "UV_CACHE_DIR", folder: ".cache/uv" },
  { variable: "PIP_CACHE_DIR", folder: ".cache/pip" },
  { variable: "YARN_CACHE_FOLDER", folder: ".cache/yarn" },
  { variable: "CCACHE_DIR", folder: ".cache/ccache" },
  { variable: "npm_config_cache", folder: ".npm" },
  { variable: "BUN_INSTALL_CACHE_DIR", folder: ".bun/install/cache" },
  { variable: "CARGO_HOME", folder: ".cargo", store: true },
  { variable: "GOPATH", folder: "go", store: true },
  { variable: "GOMODCACHE", folder: "go/pkg/mod", store: true },
  { variable: "GRADLE_USER_HOME", folder: ".gradle", store: true },
  { variable: "NUGET_PACKAGES", folder: ".nuget/packages", store: true },
  { variable: "PNPM_HOME", folder: ".local/share/pnpm", store: true },
  { folder: ".m2", store: true },
];

/** Browsers, package managers and models that tests need, and that an empty cache folder would lack. */
const DOWNLOADS_IN_CACHE = ["ms-playwright", "Cypress", "node", "pypoetry", "huggingface"];

/** The user's caches that can take an overlay: a command sees what they hold, and its writes go elsewhere. */
export function cachesToOverlay({ bounds, typical }: Machine): string[] {
  const writable = typical.zones.filter(({ kind }) => kind === "writable");
  const folders = CACHES.filter(({ store }) => store || !bounds.confineReads)
    .flatMap((cache) => locationOf(cache, bounds.env, bounds.home) ?? [])
    // Go's folder holds people's projects too.
    .map((folder) => (entryAt(join(folder, "pkg/mod")) ? join(folder, "pkg") : folder))
    .filter((folder) => entryAt(folder)?.isDirectory())
    .filter((folder) => ["readable", "outside"].includes(zoneOf(typical.zones, folder).kind))
    .filter((folder) => !writable.some(({ path }) => isWithin(folder, path)));
  return [...new Set(folders)].filter(
    (folder, _, all) => !all.some((other) => other !== folder && isWithin(other, folder)),
  );
}

/** For a command's zones, the variables that point temporary files and every unwritable cache at a stand-in. */
export function privateFolders({ bounds, scratch, lastingCaches }: Machine): (zones: readonly Zone[]) => Environment {
  const movable = CACHES.flatMap((cache) => {
    const own = locationOf(cache, bounds.env, bounds.home);
    if (!cache.variable || (cache.store && (!own || holdsDependencies(cache, own, bounds.env)))) return [];
    const standIn = join((!cache.store && lastingCaches) || join(scratch.temporary, ".caches"), cache.folder);
    if (own && cache.variable === "XDG_CACHE_HOME") linkDownloads(own, standIn);
    // An overlay adds nothing to a cache that the user does not have, and would forget it sooner.
    return {
      variable: cache.variable,
      own: bounds.env[cache.variable] || (own && entryAt(own)) ? own : undefined,
      standIn,
    };
  });
  return (zones) => {
    const moved = movable.filter(({ own }) => !own || zoneOf(zones, own).kind !== "writable");
    return {
      ...Object.fromEntries(moved.map(({ variable, standIn }) => [variable, standIn])),
      TMPDIR: scratch.temporary,
    };
  };
}

function linkDownloads(own: string, standIn: string): void {
  // A command may have left something else there.
  if (entryAt(standIn)?.isDirectory() === false) return;
  for (const name of DOWNLOADS_IN_CACHE.filter((name) => entryAt(join(own, name)) && !entryAt(join(standIn, name)))) {
    mkdirSync(standIn, { recursive: true });
    symlinkSync(join(own, name), join(standIn, name));
  }
}

/** Go's module cache follows `GOPATH` unless it was moved itself. */
function holdsDependencies({ variable }: Cache, folder: string, env: Environment): boolean {
  return Boolean(entryAt(folder)) || (variable === "GOMODCACHE" && !env.GOMODCACHE);
}

function locationOf({ variable, folder }: Cache, env: Environment, home: string | undefined): string | undefined {
  const moved = variable && env[variable]?.split(delimiter)[0];
  if (moved && isAbsolute(moved)) return realPath(moved);
  if (env.XDG_CACHE_HOME && folder.startsWith(".cache/")) return realPath(join(env.XDG_CACHE_HOME, folder.slice(7)));
  return home && realPath(join(home, folder));
}
