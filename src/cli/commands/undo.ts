import type { Command } from "../host.js";

export const command: Command = { usage: ["undo"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
