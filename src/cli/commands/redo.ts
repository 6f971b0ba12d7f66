import type { Command } from "../host.js";

export const command: Command = { usage: ["redo"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
