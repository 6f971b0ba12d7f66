import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode } from "../core/errors.js";

const VERSION = 1;
const KEPT = 1000;
export const LONGEST_REMEMBERED = 20_000;

/** What the user has sent before, oldest first. A line that is torn, or of a later version, is passed over. */
export function readHistory(file: string): string[] {
  let lines: string[];
  try {
    lines = readFileSync(file, "utf8").split("\n").filter(Boolean);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return [];
    throw error;
  }
  if (lines.length > 2 * KEPT) writeFileSync(file, `${lines.slice(-KEPT).join("\n")}\n`);
  return lines.slice(-KEPT).flatMap((line) => {
    try {
      const { version, text } = JSON.parse(line) as { version?: unknown; text?: unknown };
      return version === VERSION && typeof text === "string" ? [text] : [];
    } catch {
      return [];
    }
  });
}

export function appendHistory(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(file, `${JSON.stringify({ version: VERSION, text })}\n`, { mode: 0o600 });
}
