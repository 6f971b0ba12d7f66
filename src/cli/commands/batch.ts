import type { Command } from "../host.js";

export const command: Command = { usage: ["batch"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
