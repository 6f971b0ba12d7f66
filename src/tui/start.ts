import type { AppOptions } from "../cli/app-types.js";

/** Opens the app with `openApp`, runs the interface until the user leaves, and resolves to the exit code. */
export async function startInterface(_options: AppOptions, _firstRequest?: string): Promise<number> {
  throw new Error("PLACEHOLDER");
}
