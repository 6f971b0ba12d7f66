import type { Command } from "../host.js";

export const command: Command = { usage: ["search"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
