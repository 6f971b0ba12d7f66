import { basename, dirname, join, resolve } from "node:path";
import { CinchError } from "../core/errors.js";
import { warnOfUnknownOptions } from "../core/options.js";
import type { SandboxMode, Verdict, Workspace } from "../core/workspace.js";
import { mayRead, mayWrite, type Rights } from "./access.js";
import type { Commands } from "./commands.js";
import { variableOf } from "./environment.js";
import { fileError, fileInfo, listFolder, readBytes, removeFile, writeAtomically } from "./files.js";
import { anchored, hiddenPatterns } from "./hidden.js";
import { plainSpelling, spellingProblem } from "./path-spellings.js";
import { entryAt, findProgram, isWithin, realPath, searchFolders } from "./paths.js";
import type { Scope } from "./ripgrep.js";
import { posixShell, windowsShell } from "./shell.js";
import { type Bounds, fixedZones, repositoryZones, writingZones, type Zone } from "./zones.js";

export interface LocalWorkspaceOptions {
  cwd: string;
  /** Defaults to `cwd`. */
  root?: string;
  sandbox?: SandboxMode;
  network?: boolean;
  writableRoots?: readonly string[];
  /** From the root. Each may start with `~` or a variable, and hold wildcards. */
  hiddenPaths?: readonly string[];
  /** Never readable or writable, even inside the project: Cinch's own configuration and state. */
  protectedPaths?: readonly string[];
  confineReads?: boolean;
  /** The variables that commands start from, before secret-looking ones are removed. By default they are inherited. */
  env?: Readonly<Record<string, string | undefined>>;
  keepEnv?: readonly string[];
  /** Where sandboxed commands keep build caches from one run to the next. Without it they last until `close`. */
  cacheFolder?: string;
  /** Told once what the sandbox cannot confine on this machine, and where a job's server can be opened. */
  notify?(text: string): void;
}

/** Starts nothing and changes no file until it is first used. */
export function localWorkspace(options: LocalWorkspaceOptions): Workspace {
  warnOfUnknownOptions("localWorkspace", options, {
    cwd: true,
    root: true,
    sandbox: true,
    network: true,
    writableRoots: true,
    hiddenPaths: true,
    protectedPaths: true,
    confineReads: true,
    env: true,
    keepEnv: true,
    cacheFolder: true,
    notify: true,
  });
  const bounds = boundsOf(options);
  const { root, cwd, home } = bounds;
  // A command could put a `bwrap` of its own into a folder such as node_modules/.bin.
  const programFolders = searchFolders(bounds.env.PATH ?? "/usr/bin:/bin").filter(
    (folder) => ![root, ...bounds.writableRoots].some((writable) => writable !== "/" && isWithin(writable, folder)),
  );
  const shell = process.platform === "win32" ? windowsShell(bounds.env) : posixShell(programFolders);

  const usualRights: Rights = { mode: options.sandbox ?? "workspace-write", network: options.network ?? false };
  const patterns = hiddenPatterns(bounds.hiddenPaths);
  let fixed: Zone[] | undefined;
  let matched: Zone[] | undefined;
  let opening: Promise<Commands> | undefined;
  let open: Commands | undefined;
  let jobCount = 0;
  const told = new Set<string>();

  function readingZones(): Zone[] {
    if (!fixed) for (const doubt of doubtsAbout(options, bounds.env)) notify(doubt);
    fixed ??= [...fixedZones(bounds), ...repositoryZones(root)];
    matched ??= patterns.present();
    return [...fixed, ...matched];
  }

  /** Files may have come that a pattern hides. */
  function commandZones(): Zone[] {
    matched = undefined;
    return readingZones();
  }

  function notify(text: string): void {
    if (!told.has(text)) options.notify?.(text);
    told.add(text);
  }

  function commands(): Promise<Commands> {
    opening ??= import("./commands.js").then(({ openCommands }) => {
      const nextJobId = (): string => String(++jobCount);
      const { keepEnv, cacheFolder } = options;
      open = openCommands({
        bounds,
        shell,
        programFolders,
        keepEnv,
        cacheFolder,
        rights: usualRights,
        readingZones: commandZones,
        nextJobId,
        notify,
      });
      return open;
    });
    return opening;
  }

  const problemWith = (absolute: string): string | undefined =>
    spellingProblem(absolute, [root, cwd, ...bounds.writableRoots, home ?? root]);

  function locate(path: string): string {
    const absolute = resolve(cwd, plainSpelling(expandHome(path, home)));
    if (problemWith(absolute)) return absolute;
    // Under bubblewrap, what a command wrote to /tmp is in the private temporary folder.
    const moved = open && absolute.startsWith("/tmp/") && join(open.scratch.temporary, absolute.slice("/tmp".length));
    const entry = moved && entryAt(moved);
    return realPath(entry && (entry.isFile() || !entryAt(absolute)) ? moved : absolute);
  }

  function view(rights: Rights): Workspace {
    function judge(operation: "read" | "write", real: string): Verdict {
      const reason = problemWith(real);
      if (reason) return { decision: "deny", reason };
      const zones = [...readingZones(), ...(open?.zones ?? []), ...patterns.covering(real)];
      if (operation === "read") return mayRead(zones, rights, real);
      return mayWrite([...zones, ...writingZones(bounds, false)], rights, real);
    }

    async function using<Result>(
      operation: "read" | "write",
      path: string,
      act: (real: string) => Promise<Result>,
      real = locate(path),
    ): Promise<Result> {
      const { decision, reason } = judge(operation, real);
      if (decision !== "allow") throw new CinchError("denied", `Cannot ${operation} ${path}. ${reason}`);
      return act(real).catch((error: unknown) => Promise.reject(fileError(path, error)));
    }

    function scopeOf(path: string, shows: (verdict: Verdict) => boolean): Promise<Scope> {
      return using("read", path, async (target) => {
        const kind = (await fileInfo(target))?.kind;
        if (!kind) throw new CinchError("not_found", `${path} does not exist.`);
        if (kind === "other") throw new CinchError("usage", `${path} is not a regular file or a folder.`);
        // An approval covers the path that was asked about, not the secrets below it.
        const below = { ...rights, approved: false };
        const zones: Zone[] = [...readingZones(), ...(open?.zones ?? []), { path: target, kind: "readable" }];
        return {
          cwd,
          target,
          shows: (file) => file === target || shows(mayRead([...zones, ...patterns.covering(file)], below, file)),
        };
      });
    }

    const workspace: Workspace = {
      root,
      cwd,
      shell: shell.name,
      mode: rights.mode,
      network: rights.network || rights.mode === "danger-full-access",
      confinement: async () => (await commands()).confinement(),
      resolve: locate,
      access: (operation, path) => judge(operation, locate(path)),

      async stat(path) {
        const real = locate(path);
        // That a file exists is no secret, unless it is hidden.
        if (judge("read", real).decision === "deny") return using("read", path, fileInfo);
        return fileInfo(real).catch((error: unknown) => Promise.reject(fileError(path, error)));
      },
      read: (path, range) => using("read", path, (real) => readBytes(real, range)),
      write: (path, content, { modeOf, expected } = {}) =>
        using("write", path, (real) => writeAtomically(real, content, { modeOf: modeOf && locate(modeOf), expected })),
      // A link is removed, not what it leads to.
      remove: (path, removeOptions = {}) =>
        using("write", path, (real) => removeFile(real, removeOptions), join(locate(dirname(path)), basename(path))),
      list: (path) => using("read", path, listFolder),
      find: async (query) =>
        (await import("./ripgrep.js")).findFiles(
          await scopeOf(query.path ?? ".", ({ decision }) => decision !== "deny"),
          query,
        ),
      search: async (query) =>
        (await import("./ripgrep.js")).searchFiles(
          await scopeOf(query.path ?? ".", ({ decision }) => decision === "allow"),
          query,
        ),
      keep: async (text) => (await commands()).keep(text),

      exec: async (command, commandOptions = {}) => (await commands()).run(command, rights, commandOptions),
      jobs: () => open?.jobs.list() ?? [],
      async job(id, jobOptions = {}) {
        if (jobOptions.input && rights.sealed)
          throw new CinchError("denied", "This agent may only read, so it cannot give input.");
        return (await commands()).jobs.poll(id, jobOptions);
      },
      detach: () => open?.jobs.detach() ?? false,
      which: (name, first) => findProgram(name, [...first, ...searchFolders(bounds.env.PATH)]),
      serve: async (argv, first) => (await commands()).serve(argv, first, rights),

      granting(grant) {
        if (rights.sealed || rights.approved) return workspace;
        if (grant === "network") return view({ ...rights, network: true });
        return view({ mode: "danger-full-access", network: true, approved: true });
      },
      readOnly: () => view({ mode: "read-only", network: options.network ?? false, sealed: true }),
      async close() {
        const closing = opening;
        opening = undefined;
        const opened = await closing?.catch(() => undefined);
        if (open === opened) open = undefined;
        await opened?.close();
      },
    };
    return workspace;
  }

  return view(usualRights);
}

function boundsOf(options: LocalWorkspaceOptions): Bounds {
  const given = options.env ?? process.env;
  const env = process.platform === "win32" ? { ...given, Path: undefined, PATH: variableOf(given, "PATH") } : given;
  const homeVariable = env.HOME || variableOf(env, "USERPROFILE");
  const home = homeVariable ? realPath(resolve(homeVariable)) : undefined;
  const root = realPath(resolve(options.root ?? options.cwd));
  const expand = (path: string): string => expandHome(expandVariables(path, env), home);
  const real = (paths: readonly string[] = []): string[] => paths.map((path) => realPath(resolve(root, expand(path))));
  // A name may really hold a $ or a bracket, so each is hidden as it is written too.
  const hidden = (options.hiddenPaths ?? []).flatMap((path) => [resolve(root, path), anchored(root, expand(path))]);
  return {
    root,
    cwd: realPath(resolve(options.cwd)),
    env,
    home,
    writableRoots: real(options.writableRoots),
    hiddenPaths: [...hidden.map((path) => realPath(path)), ...real(options.protectedPaths)],
    confineReads: options.confineReads ?? false,
  };
}

const VARIABLE = /^(?:\$(\w+)|\$\{(\w+)\}|%(\w+)%)(?=$|[\\/])/;

function expandVariables(path: string, env: Bounds["env"]): string {
  return path.replace(
    VARIABLE,
    (whole, plain, braced, windows) =>
      (windows ? variableOf(env, windows.toUpperCase()) : env[plain ?? braced]) || whole,
  );
}

/** Entries that do not do what they seem to. */
function doubtsAbout({ hiddenPaths = [], writableRoots = [] }: LocalWorkspaceOptions, env: Bounds["env"]): string[] {
  return [
    ...hiddenPaths
      .filter((path) => VARIABLE.test(expandVariables(path, env)))
      .map((path) => `The hidden path ${path} starts with a variable that is not set, so it may hide nothing.`),
    ...hiddenPaths
      .filter((path) => path.startsWith("!"))
      .map((path) => `The hidden path ${path} makes no exception: its ! is taken as part of a name.`),
    ...writableRoots
      .filter((path) => path.includes("*"))
      .map((path) => `The writable root ${path} is taken as it is written. Name each folder, without wildcards.`),
  ];
}

function expandHome(path: string, home: string | undefined): string {
  return home && /^~([\\/]|$)/.test(path) ? home + path.slice(1) : path;
}
