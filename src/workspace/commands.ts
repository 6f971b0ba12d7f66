import { writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import type { CommandOptions, CommandResult, Confinement, ServerProcess } from "../core/workspace.js";
import { changesGit } from "../policy/judge.js";
import type { Rights } from "./access.js";
import { MAX_KEPT_BYTES } from "./capture.js";
import { commandEnvironment } from "./environment.js";
import { type JobTable, jobTable } from "./jobs.js";
import type { Expose } from "./live/ports.js";
import type { PreparedCommand } from "./live/running.js";
import { resumeShell, shellLeft } from "./live/shell-state.js";
import { onTerminal, TERMINAL_VARIABLES } from "./live/terminal.js";
import { outputPipes } from "./output-pipe.js";
import { findProgram } from "./paths.js";
import { type Launch, MAX_STARTS } from "./process-group.js";
import type { Backend } from "./sandbox/backend.js";
import { watchProtected } from "./sandbox/watch.js";
import { openScratch, type Scratch } from "./scratch.js";
import type { Shell } from "./shell.js";
import { type Bounds, writingZones, type Zone, zones } from "./zones.js";

export interface CommandSetup {
  bounds: Bounds;
  shell: Shell;
  programFolders: readonly string[];
  keepEnv?: readonly string[];
  cacheFolder?: string;
  /** What a command may do without an approval. */
  rights: Rights;
  readingZones(): Zone[];
  nextJobId(): string;
  notify(text: string): void;
}

/** The part of a workspace that needs processes and a temporary folder. It lasts from first use until `close`. */
export interface Commands {
  zones: Zone[];
  scratch: Scratch;
  jobs: JobTable;
  confinement(): Promise<Confinement>;
  run(command: string, rights: Rights, options: CommandOptions): Promise<CommandResult>;
  serve(argv: readonly string[], first: readonly string[], rights: Rights): Promise<ServerProcess>;
  keep(text: string): Promise<string>;
  close(): Promise<void>;
}

export function openCommands(setup: CommandSetup): Commands {
  const { bounds, shell, programFolders } = setup;
  const scratch = openScratch();
  const mkfifo = process.platform === "linux" ? findProgram("mkfifo", programFolders) : undefined;
  const openPipe = outputPipes(scratch.pipes, mkfifo);
  const jobs = jobTable({ cwd: bounds.cwd, scratch, openPipe }, setup.nextJobId, setup.notify);
  const env = { ...commandEnvironment(bounds.env, setup.keepEnv), PWD: bounds.cwd };
  const scratchZones = [...zones("writable", [scratch.temporary]), ...zones("readable", [scratch.kept])];
  const cacheZones: Zone[] = [];
  const zonesFor = (writing: readonly Zone[]): Zone[] => [
    ...setup.readingZones(),
    ...scratchZones,
    ...cacheZones,
    ...writing,
  ];

  const closing = new AbortController();
  const servers: Promise<unknown>[] = [];
  let reports = 0;
  let probed: Promise<Backend> | undefined;
  async function probe(): Promise<Backend> {
    const { chooseBackend } = await import("./sandbox/choose.js");
    const { cacheFolder } = setup;
    const lastingCaches =
      cacheFolder && (await (await import("./sandbox/lasting-caches.js")).lastingCaches(cacheFolder, bounds.root));
    if (lastingCaches) cacheZones.push({ path: lastingCaches, kind: "writable" });
    const typical = { zones: zonesFor(writingZones(bounds, false)), network: false };
    const chosen = await chooseBackend({ bounds, scratch, lastingCaches, programFolders, typical });
    if (chosen.gaps.length > 0) setup.notify(chosen.gaps.join(" "));
    return chosen;
  }
  const backend = (): Promise<Backend> => {
    probed ??= probe();
    return probed;
  };

  async function prepare(command: string, rights: Rights, prelude = "", tty = false): Promise<PreparedCommand> {
    const { mode, network } = rights;
    const plain = shell.argv(prelude + command);
    const own = { ...env, ...(tty && TERMINAL_VARIABLES), ...shell.env?.(prelude + command) };
    const withTerminal = (argv: string[]): string[] => (tty ? onTerminal(argv, programFolders) : argv);
    const usual = setup.rights;
    const granted = usual.mode !== "danger-full-access" && (rights.approved || (network && !usual.network));
    const direct: Expose = async (listener) => listener;
    if (mode === "danger-full-access") return { argv: withTerminal(plain), env: own, granted, expose: direct };
    const sandbox = await backend();
    jobs.inspect();
    const writing = mode === "workspace-write" ? writingZones(bounds, changesGit(command)) : [];
    // To open a terminal under Landlock, a command would need the user's too.
    const isInside = sandbox.backend !== "landlock";
    const confined = await sandbox.confine(isInside ? withTerminal(plain) : plain, own, {
      zones: zonesFor(writing),
      network,
    });
    const argv = isInside ? confined.argv : withTerminal(confined.argv);
    const launch = { ...confined, argv, granted, expose: (!network && sandbox.expose) || direct };
    if (sandbox.backend === "none" || mode === "read-only") return launch;
    // Under Landlock the repository is as writable as the rest of the project.
    const unlocked = sandbox.backend === "landlock";
    const watched = unlocked ? writingZones(bounds, true) : writing;
    const paths = watched.flatMap(({ kind, path }) => (kind === "protected" ? path : []));
    return { ...launch, inspect: watchProtected(paths, bounds.root, unlocked) };
  }

  return {
    zones: scratchZones,
    scratch,
    jobs,
    confinement: () => backend().then(({ backend, gaps }) => ({ backend, gaps })),
    async run(command, rights, options) {
      const state = shell.name === "bash" && process.platform !== "win32" ? options.shell : undefined;
      // An unconfined command would follow a link that a confined one had put in the temporary folder.
      const folder = rights.mode === "danger-full-access" ? scratch.folder : scratch.temporary;
      const report = join(folder, `.shell-${reports++}`);
      const prelude = (options.prelude ?? "") + (state ? resumeShell(state, report) : "");
      for (let starts = 1; ; starts++) {
        const prepared = await prepare(command, rights, prelude, options.tty);
        if (closing.signal.aborted) return { status: "cancelled", output: "" };
        const result = await jobs.run(command, prepared, options);
        if (starts < MAX_STARTS && prepared.falseStart?.test(result.output)) continue;
        const left = state && shellLeft(report, { cwd: bounds.cwd, env: prepared.env });
        // At a syntax error, bash quotes the line.
        return { ...result, output: result.output.replace(prelude, ""), ...(result.status === "exited" && left) };
      }
    },
    async serve(command, first, { mode }) {
      const { startServer } = await import("./sandbox/serve.js");
      const own = { ...env, PATH: [...first, bounds.env.PATH ?? []].flat().join(delimiter) };
      const confine = async (argv: string[]): Promise<Launch> => {
        if (mode === "danger-full-access") return { argv, env: own };
        const sandbox = await backend();
        // Cargo checks by building, and cannot write to the project here.
        const CARGO_TARGET_DIR = join(cacheZones[0]?.path ?? scratch.temporary, "cargo-target");
        return sandbox.confine(argv, { ...own, CARGO_TARGET_DIR }, { zones: zonesFor([]), network: false });
      };
      const server = await startServer(command, confine, { cwd: bounds.cwd, scratch, closed: closing.signal });
      servers.push(server.ended);
      return server;
    },
    async keep(text) {
      const file = scratch.nextKeptFile();
      await writeFile(file, text.slice(0, MAX_KEPT_BYTES));
      return file;
    },
    async close() {
      closing.abort();
      const sandbox = await probed?.catch(() => undefined);
      for (const warning of await jobs.close()) setup.notify(warning);
      // Windows lets nobody remove a folder that a program still works in.
      await Promise.allSettled(servers);
      sandbox?.close?.();
      await scratch.close();
    },
  };
}
