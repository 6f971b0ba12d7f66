import type { Command } from "../host.js";

export const command: Command = { usage: ["eval"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
