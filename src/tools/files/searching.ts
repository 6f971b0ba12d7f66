import { escapeRegExp, oneLine } from "../../core/text.js";
import type { ToolContext } from "../../core/tool.js";
import type { Found, Match, Workspace } from "../../core/workspace.js";
import type { GlobInput } from "../glob.js";
import type { GrepInput } from "../grep.js";

const MOST_MATCHES = 100;
const MOST_FILES = 200;
const LONGEST_MATCH = 240;
const FOOTER_ROOM = 160;

export async function searchContents(input: GrepInput, context: ToolContext): Promise<string> {
  const { workspace, signal } = context;
  const path = await startingPoint(workspace, input.path);
  const search = (pattern: string): Promise<Found<Match>> =>
    workspace.search({ pattern, path, include: input.include || undefined, limit: MOST_MATCHES, signal });
  let preface = "";
  const { items, more } = await search(input.pattern).catch((error: unknown) => {
    if (isRegularExpression(input.pattern)) throw error;
    preface = "The pattern is not a valid regex, so it was taken literally.\n";
    return search(escapeRegExp(input.pattern));
  });
  const lines = items.map((match) => `${match.path}:${match.line}: ${oneLine(match.text, LONGEST_MATCH)}`);
  return preface + (listing(lines, more, context) || "No matches.");
}

export async function searchNames(input: GlobInput, context: ToolContext): Promise<string> {
  const { workspace, signal } = context;
  const path = await startingPoint(workspace, input.path);
  const prefix = [`${workspace.resolve(path ?? ".")}/`, "./"].find((folder) => input.pattern.startsWith(folder));
  const pattern = input.pattern.slice(prefix?.length) || undefined;
  const { items, more } = await workspace.find({ pattern, path, limit: MOST_FILES, signal });
  return listing(items, more, context) || "No files match.";
}

async function startingPoint(workspace: Workspace, path: string | undefined): Promise<string | undefined> {
  if (path && !(await workspace.stat(path))) throw await (await import("./missing.js")).missing(workspace, path);
  return path || undefined;
}

function isRegularExpression(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}

function listing(lines: string[], more: boolean, { outputLimit }: ToolContext): string {
  let room = outputLimit - FOOTER_ROOM;
  const shown = lines.filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  if (more || room < 0) shown.push("[… more results: narrow the pattern or the path]");
  return shown.join("\n");
}
