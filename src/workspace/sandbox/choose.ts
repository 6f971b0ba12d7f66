import type { Backend, Machine } from "./backend.js";

export async function chooseBackend(_machine: Machine): Promise<Backend> {
  return { backend: "none", gaps: [], confine: async (argv, env) => ({ argv: [...argv], env }) };
}
