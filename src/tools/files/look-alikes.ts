import { join, parse, sep } from "node:path";
import type { Workspace } from "../../core/workspace.js";

/** macOS decomposes accents and puts a narrow space in a screenshot's name, and nobody types either. */
function asTyped(name: string): string {
  return name
    .normalize("NFC")
    .replace(/\p{Zs}/gu, " ")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐‑–]/g, "-");
}

/** The path with each name that does not exist replaced by the only one that looks the same, if that changes it. */
export async function lookAlike(workspace: Workspace, path: string): Promise<string | undefined> {
  if (/^[\w./\\:]*$/.test(path) || (await workspace.stat(path))) return undefined;
  const { root } = parse(path);
  let real = root;
  let isChanged = false;
  const names = path.slice(root.length).split(sep === "/" ? "/" : /[\\/]/);
  for (const [index, name] of names.entries()) {
    if (!(await workspace.stat(real || ".").catch(() => true)))
      return isChanged ? join(real, ...names.slice(index)).replaceAll(sep, "/") : undefined;
    const entries = (await workspace.list(real || ".").catch(() => [])).map((entry) => entry.replace(/\/$/, ""));
    const [twin, another] = entries.includes(name) ? [] : entries.filter((entry) => asTyped(entry) === asTyped(name));
    isChanged ||= twin !== undefined && another === undefined;
    real = join(real, twin !== undefined && another === undefined ? twin : name);
  }
  return isChanged ? real.replaceAll(sep, "/") : undefined;
}

/** So that a model can tell two names apart, and write the real one in a command. */
export function spelledOut(path: string): string {
  return path.replace(/[\p{M}\p{Zs}\p{Pi}\p{Pf}\p{Pd}ʼ]/gu, (mark) =>
    mark < "\x80" ? mark : `\\u${(mark.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`,
  );
}
