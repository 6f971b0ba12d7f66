import { readFileSync } from "node:fs";

// One command a line, below a heading; ⏎ stands for a line break. They are only ever classified.
const sections = readFileSync(new URL("samples/commands.txt", import.meta.url), "utf8").split(/^== /m);

function section(name: string): string[] {
  const lines = (sections.find((text) => text.startsWith(name)) as string).trimEnd().split(/\r?\n/);
  return lines.slice(1).map((line) => line.replaceAll("⏎", "\n"));
}

export const DENIED = section("denied");
export const ASKED = section("asked");
export const ORDINARY = section("ordinary");
export const READING = section("reading");
export const CHANGING = section("changing");
