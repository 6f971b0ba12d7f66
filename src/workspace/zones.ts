import { userInfo } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Environment } from "./environment.js";
import { gitControls, gitControlsInProject, gitLayout } from "./git-layout.js";
import { isWithin, realPath, searchFolders } from "./paths.js";

/**
 * From the loosest to the strictest. `outside` is what confined reading leaves out, and `protected` is readable but
 * decides what later runs outside the sandbox.
 */
const KINDS = ["outside", "readable", "writable", "protected", "hidden"] as const;

/** A path and everything below it. File tools and every sandbox back end are driven by one list of these. */
export interface Zone {
  path: string;
  kind: (typeof KINDS)[number];
}

/** What a workspace was configured with. Every path is real. */
export interface Bounds {
  root: string;
  cwd: string;
  env: Environment;
  home: string | undefined;
  writableRoots: readonly string[];
  hiddenPaths: readonly string[];
  confineReads: boolean;
}

const CREDENTIALS_BY_PLATFORM: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["Library/Cookies", "Library/Application Support/Google/Chrome", "Library/Application Support/Firefox"],
  win32: [
    "_netrc",
    ...[
      "GitHub CLI",
      "gcloud",
      "gnupg",
      "Mozilla",
      "Microsoft/Credentials",
      "Microsoft/Protect",
      "Microsoft/Windows/PowerShell/PSReadLine",
    ].map((name) => `AppData/Roaming/${name}`),
    ...["Microsoft/Credentials", "Microsoft/Edge/User Data", "Google/Chrome/User Data"].map(
      (name) => `AppData/Local/${name}`,
    ),
  ],
};

const CREDENTIALS_IN_HOME = [
  ".ssh",
  ".gnupg",
  ".aws",
  ".azure",
  ".kube",
  ".docker",
  ".netrc",
  ".pgpass",
  ".pypirc",
  ".git-credentials",
  ".vault-token",
  ".password-store",
  ".bash_history",
  ".zsh_history",
  ".config/gh",
  ".config/gcloud",
  ".config/op",
  ".config/git/credentials",
  ".config/google-chrome",
  ".config/chromium",
  ".mozilla",
  ".local/share/keyrings",
  ".cargo/credentials",
  ".cargo/credentials.toml",
  ".gem/credentials",
  ".terraform.d/credentials.tfrc.json",
  ".cache/huggingface/token",
  ".cache/huggingface/stored_tokens",
  ".ollama/id_ed25519",
  ".codex/auth.json",
  ".claude/.credentials.json",
  "Library/Keychains",
  ...(CREDENTIALS_BY_PLATFORM[process.platform] ?? []),
];

/** These matter when the project is the home folder itself. */
const START_UP_FILES_IN_HOME = [
  ".profile",
  ".bashrc",
  ".bash_profile",
  ".zshrc",
  ".zshenv",
  ".zprofile",
  ".gitconfig",
  ".config/git",
  ".config/fish",
  ".config/autostart",
  ".config/systemd",
];

const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/snap", "/sys"],
  ...["/System", "/Library", "/Applications", "/private/etc", "/private/var/db", "/private/var/select"],
];

/** The zones that hold for as long as the workspace does. */
export function fixedZones(bounds: Bounds): Zone[] {
  const homes = [...new Set([bounds.home, accountHome()])].flatMap((home) => home ?? []);
  const credentials = homes.flatMap((home) => CREDENTIALS_IN_HOME.map((name) => realPath(join(home, name))));
  return [
    { path: "", kind: bounds.confineReads ? "outside" : "readable" },
    ...zones("readable", bounds.confineReads ? readableWhenConfined(bounds, homes) : []),
    ...zones(
      "readable",
      [bounds.root, bounds.cwd].filter((path) => path === bounds.root || !isWithin(bounds.root, path)),
    ),
    ...zones("hidden", [...credentials, ...bounds.hiddenPaths]),
  ];
}

/** The project's repository, and the checkout that a worktree's links lead to. */
export function repositoryZones(root: string): Zone[] {
  const git = gitLayout(root);
  return git
    ? zones(
        "readable",
        [git.common, git.mainCheckout ?? []].flat().filter((path) => path !== root),
      )
    : [];
}

/** What `workspace-write` adds. The repository is writable only for a command that is git changing it. */
export function writingZones(bounds: Bounds, changesGit: boolean): Zone[] {
  const git = gitLayout(bounds.root);
  const writable = [bounds.root, ...bounds.writableRoots, ...(git && changesGit ? [git.common, git.own] : [])];
  const guarded = [
    ...[bounds.root, bounds.cwd].map((folder) => join(folder, ".cinch")),
    ...[bounds.root, ...bounds.writableRoots].map((folder) => join(folder, ".git")),
    ...(git ? [git.common, ...gitControlsInProject(bounds.root, git)] : []),
    ...(git && changesGit ? gitControls(git) : []),
    ...START_UP_FILES_IN_HOME.flatMap((name) => (bounds.home ? join(bounds.home, name) : [])),
  ].filter((path) => !writable.includes(path) && writable.some((folder) => isWithin(folder, path)));
  const targets = guarded.map((path) => realPath(path)).filter((path) => !writable.includes(path));
  return [...zones("writable", writable), ...zones("protected", [...guarded, ...targets])];
}

export function zones(kind: Zone["kind"], paths: readonly string[]): Zone[] {
  return [...new Set(paths)].map((path) => ({ path, kind }));
}

/** Later zones win: the deeper path, and on the same path the stricter kind. */
export function byPrecedence(first: Zone, second: Zone): number {
  return first.path.length - second.path.length || KINDS.indexOf(first.kind) - KINDS.indexOf(second.kind);
}

/** The zone that decides for a real path. The one with an empty path is the whole machine. */
export function zoneOf(all: readonly Zone[], path: string): Zone {
  return all.reduce<Zone>(
    (best, zone) => ((zone.path === "" || isWithin(zone.path, path)) && byPrecedence(zone, best) > 0 ? zone : best),
    { path: "", kind: "outside" },
  );
}

/** The folders between `outer` and `path`, outermost first. */
export function enclosingFolders(path: string, outer: string): string[] {
  const parent = dirname(path);
  return parent.length > outer.length && parent !== path ? [...enclosingFolders(parent, outer), parent] : [];
}

/** The system, git's identity, the user's skills, and the toolchains on the `PATH`, which are often installed in the home folder. */
function readableWhenConfined({ env, root }: Bounds, homes: readonly string[]): string[] {
  const holdsPersonalFiles = (folder: string): boolean =>
    isWithin(folder, root) || homes.some((home) => isWithin(folder, join(home, ".local")));
  const toolchains = searchFolders(env.PATH)
    .map((folder) => realPath(folder))
    .map((folder) =>
      /^(bin|shims)$/.test(basename(folder)) && !holdsPersonalFiles(dirname(folder)) ? dirname(folder) : folder,
    )
    .filter((folder) => !holdsPersonalFiles(folder) && !isWithin(root, folder));
  const settings = homes.flatMap((home) =>
    [".gitconfig", ".config/git", ".rustup", ".agents/skills", ".claude/skills"].map((name) => join(home, name)),
  );
  return [...SYSTEM_FOLDERS, ...toolchains, ...settings];
}

/** The keys there stay hidden even when `HOME` points elsewhere. */
function accountHome(): string | undefined {
  try {
    return realPath(userInfo().homedir);
  } catch {
    return undefined;
  }
}
