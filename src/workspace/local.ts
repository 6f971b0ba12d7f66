import type { SandboxMode, Workspace } from "../core/workspace.js";

export interface LocalWorkspaceOptions {
  cwd: string;
  /** Defaults to `cwd`. */
  root?: string;
  sandbox?: SandboxMode;
  network?: boolean;
  writableRoots?: readonly string[];
  hiddenPaths?: readonly string[];
  /** Never writable, even inside the project: Cinch's own configuration and state. */
  protectedPaths?: readonly string[];
  confineReads?: boolean;
  /** The variables that commands start from, before secret-looking ones are removed. */
  env?: Readonly<Record<string, string | undefined>>;
  keepEnv?: readonly string[];
  /** Told once what the sandbox cannot confine on this machine. */
  notify?(text: string): void;
}

/** Starts nothing and touches no file until it is first used. */
export function localWorkspace(_options: LocalWorkspaceOptions): Workspace {
  throw new Error("PLACEHOLDER");
}
