import type { Backend, Machine } from "./backend.js";

type Candidate = (machine: Machine) => Promise<Backend | undefined>;

const CANDIDATES: Partial<Record<NodeJS.Platform, Candidate[]>> = {
  linux: [
    async (machine) => (await import("./bubblewrap.js")).bubblewrap(machine),
    async (machine) => (await import("./landlock.js")).landlock(machine),
  ],
  darwin: [async (machine) => (await import("./seatbelt.js")).seatbelt(machine)],
};

const REMEDIES: Partial<Record<NodeJS.Platform, string>> = {
  linux: "Install bubblewrap to get one.",
  win32: "Run Cinch under WSL 2 to get one.",
};

/** The best back end that proves to work on this machine. */
export async function chooseBackend(machine: Machine, platform: NodeJS.Platform = process.platform): Promise<Backend> {
  for (const candidate of CANDIDATES[platform] ?? []) {
    const backend = await candidate(machine);
    if (backend) return backend;
  }
  const gap =
    "No sandbox works on this machine, so commands run unconfined and any that does more than read needs approval.";
  return {
    backend: "none",
    gaps: [[gap, REMEDIES[platform] ?? []].flat().join(" ")],
    confine: async (argv, env) => ({ argv: [...argv], env }),
  };
}
