import type { Command } from "../host.js";

export const command: Command = { usage: ["pull"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
