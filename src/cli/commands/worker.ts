import type { Command } from "../host.js";

export const command: Command = { usage: ["worker"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
