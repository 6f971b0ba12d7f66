import type { Command } from "../host.js";

export const command: Command = { usage: ["index"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
