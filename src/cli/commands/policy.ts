import type { Command } from "../host.js";

export const command: Command = { usage: ["policy"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
