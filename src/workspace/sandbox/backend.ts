import type { Confinement } from "../../core/workspace.js";
import type { Environment } from "../environment.js";
import type { Launch } from "../process-group.js";
import type { Scratch } from "../scratch.js";
import type { Bounds, Zone } from "../zones.js";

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
  /** The folders of the `PATH` that no command can write to. */
  programFolders: readonly string[];
  /** The limits of an ordinary command, to probe with. */
  typical: Limits;
}
