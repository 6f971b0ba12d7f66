import { findProgram } from "../paths.js";
import type { Backend, Machine } from "./backend.js";

/** A back end that has proved itself, or else why it failed to. Nothing for one that is not installed. */
type Candidate = (machine: Machine) => Promise<Backend | string | undefined>;

const CANDIDATES: Partial<Record<NodeJS.Platform, Candidate[]>> = {
  linux: [
    async (machine) => (await import("./bubblewrap.js")).bubblewrap(machine),
    async (machine) => (await import("./landlock.js")).landlock(machine),
  ],
  darwin: [async (machine) => (await import("./seatbelt.js")).seatbelt(machine)],
};

const UNCONFINED =
  "No sandbox works on this machine, so commands run unconfined and any that does more than read the project needs approval.";

async function remedies({ programFolders }: Machine, platform: NodeJS.Platform): Promise<string[]> {
  if (platform === "win32") return ["Run Cinch under WSL 2 to get one."];
  if (platform !== "linux") return ["Please report it, with the output of `cinch doctor --report`."];
  return [(await import("./advice.js")).bubblewrapAdvice(findProgram("bwrap", programFolders) !== undefined)];
}

/** The best back end that proves to work on this machine. Where that is Landlock or none, its last gap is the remedy. */
export async function chooseBackend(machine: Machine, platform: NodeJS.Platform = process.platform): Promise<Backend> {
  const failures: string[] = [];
  for (const candidate of CANDIDATES[platform] ?? []) {
    const tried = await candidate(machine);
    if (typeof tried === "string") failures.push(tried);
    else if (tried?.backend === "landlock")
      return { ...tried, gaps: [...tried.gaps, ...(await remedies(machine, platform))] };
    else if (tried) return tried;
  }
  return {
    backend: "none",
    gaps: [UNCONFINED, ...failures, ...(await remedies(machine, platform))],
    confine: async (argv, env) => ({ argv: [...argv], env }),
  };
}
