import type { Command } from "../host.js";

export const command: Command = { usage: ["mcp"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
