import { type StdioOptions, spawn } from "node:child_process";
import { join } from "node:path";
import { oneLine } from "../../core/text.js";
import type { Confinement } from "../../core/workspace.js";
import type { Environment } from "../environment.js";
import type { Expose } from "../live/ports.js";
import { type Launch, MAX_STARTS } from "../process-group.js";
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
  /** Opens a server to the user. Absent where commands share the machine's loopback. */
  expose?: Expose;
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

const PROOF = 'true > "$1/.probe" && rm "$1/.probe" || exit 81; if true > "$2"; then exit 82; fi; exit 83';
/** None is 0, so a launcher that runs nothing cannot pass. */
const ENDINGS = { refusedTooMuch: 81, refusedTooLittle: 82, confined: 83 };

/** The back end, once a real command could write where it may and not where it may not. Otherwise, what went wrong. */
export async function proved(backend: Backend, { scratch, typical }: Machine): Promise<Backend | string> {
  const command = ["/bin/sh", "-c", PROOF, "probe", scratch.temporary, join(scratch.kept, "probe")];
  for (let starts = 1; ; starts++) {
    const launch = await backend.confine(command, { PATH: SYSTEM_PATH }, typical);
    const { code, complaint } = await probe(launch);
    if (starts < MAX_STARTS && launch.falseStart?.test(complaint)) continue;
    if (code === ENDINGS.confined) return backend;
    if (code === ENDINGS.refusedTooLittle) return `${backend.backend} let a write through that it had to refuse.`;
    const failure =
      code === ENDINGS.refusedTooMuch ? "refused a write that it had to allow" : "could not run a command";
    return `${backend.backend} ${failure}${complaint.trim() && ` (${oneLine(complaint, 160)})`}.`;
  }
}

function probe({ argv, env, supervised }: Launch): Promise<{ code?: number | null; complaint: string }> {
  const [program = "", ...args] = argv;
  const reports = supervised ? (["pipe", "pipe"] as const) : [];
  const stdio: StdioOptions = ["ignore", "ignore", "pipe", ...reports];
  const child = spawn(program, args, { cwd: "/", env, stdio, timeout: PROBE_TIMEOUT_MS });
  let complaint = "";
  child.stderr?.on("data", (chunk: Buffer) => {
    complaint += chunk;
  });
  for (const report of child.stdio.slice(3)) report?.on("data", () => {});
  return new Promise((resolve) => {
    child.on("error", ({ message }) => resolve({ complaint: message }));
    child.on("close", (code) => resolve({ code, complaint }));
  });
}
