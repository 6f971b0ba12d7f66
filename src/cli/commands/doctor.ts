import type { Command } from "../host.js";

export const command: Command = { usage: ["doctor"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
