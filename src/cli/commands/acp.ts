import type { Command } from "../host.js";

export const command: Command = { usage: ["acp"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
