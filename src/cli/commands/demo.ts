import type { Command } from "../host.js";

export const command: Command = { usage: ["demo"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
