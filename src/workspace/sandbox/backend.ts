import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Confinement } from "../../core/workspace.js";
import type { Environment } from "../environment.js";
import type { Launch } from "../process-group.js";
import { type Scratch, SYSTEM_PATH } from "../scratch.js";
import type { Bounds, Zone } from "../zones.js";

const PROBE_TIMEOUT_MS = 20_000;

/** What one command may reach. */
export interface Limits {
  zones: readonly Zone[];
  network: boolean;
}

export interface Backend extends Confinement {
  confine(argv: readonly string[], env: Environment, limits: Limits): Promise<Launch>;
  close?(): void;
}

export interface Machine {
  bounds: Bounds;
  scratch: Scratch;
  /** Where build caches outlast the workspace. */
  lastingCaches?: string;
  /** The folders of the `PATH` that no command can write to. */
  programFolders: readonly string[];
  /** The limits of an ordinary command, to probe with. */
  typical: Limits;
}

/** Runs a command with the real arguments. It must be able to write where it may, and unable to where it may not. */
export async function confines(backend: Backend, { scratch, typical }: Machine): Promise<boolean> {
  const script = 'test -d "$1" && true > "$1/.probe" && ! true > "$2" && rm "$1/.probe"';
  const command = ["/bin/sh", "-c", script, "probe", scratch.temporary, join(scratch.kept, "probe")];
  const { argv, env, supervised } = await backend.confine(command, { PATH: SYSTEM_PATH }, typical);
  const [program = "", ...args] = argv;
  const reports = supervised ? (["pipe", "pipe"] as const) : [];
  const child = spawn(program, args, {
    cwd: "/",
    env,
    stdio: ["ignore", "ignore", "ignore", ...reports],
    timeout: PROBE_TIMEOUT_MS,
  });
  return new Promise((resolve) => child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0)));
}
