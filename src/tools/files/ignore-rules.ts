export interface IgnoreRule {
  /** Tested against a path from the project's root; that of a folder ends in a slash. */
  pattern: RegExp;
  ignores: boolean;
}

/** Each further wildcard multiplies the worst cost of a match, and real rules need few. */
const MOST_WILDCARDS = 4;
const GLOB_PART = /\*\*\/|\/\*\*$|\*+|\?|\[!?[\w.-]+\]|\\?./g;
const WILDCARDS: Readonly<Record<string, string>> = { "**/": "(?:.*/)?", "/**": "/.+", "?": "[^/]" };

/** The rules of the `.gitignore` file in `folder`, which is empty for the root and otherwise ends in a slash. */
export function parseIgnoreRules(text: string, folder: string): IgnoreRule[] {
  return text.split("\n").flatMap((line) => {
    const rule = line.trim();
    const glob = rule.replace(/^!/, "").replace(/\/$/, "");
    if (!glob || rule.startsWith("#") || (glob.match(/\*+/g)?.length ?? 0) > MOST_WILDCARDS) return [];
    const start = `^${literal(folder)}${glob.includes("/") ? "" : "(?:.*/)?"}`;
    const source = `${start}${glob.replace(/^\//, "").replace(GLOB_PART, translate)}${rule.endsWith("/") ? "/" : "/?"}$`;
    try {
      return { pattern: new RegExp(source), ignores: !rule.startsWith("!") };
    } catch {
      // Git too skips a rule such as [z-a].
      return [];
    }
  });
}

/** Judges the path itself: the caller does not look inside an ignored folder. */
export function isIgnored(rules: readonly IgnoreRule[], path: string): boolean {
  return rules.findLast(({ pattern }) => pattern.test(path))?.ignores ?? false;
}

function translate(part: string): string {
  if (part.length > 2 && part.startsWith("[")) return part.replace("[!", "[^");
  return WILDCARDS[part] ?? (part.startsWith("*") ? "[^/]*" : literal(part.slice(-1)));
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
