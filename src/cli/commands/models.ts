import type { Command } from "../host.js";

export const command: Command = { usage: ["models"], run: () => Promise.reject(new Error("PLACEHOLDER")) };
