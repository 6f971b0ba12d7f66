import ignore, { type Ignore } from "ignore";

/** One `.gitignore` file. Its folder is empty for the project's root, and otherwise ends in a slash. */
export interface IgnoreRules {
  folder: string;
  matcher: Ignore;
}

/** Each further wildcard multiplies the worst cost of a match, and real rules need few. */
const MOST_WILDCARDS = 4;

export function parseIgnoreRules(text: string, folder: string): IgnoreRules[] {
  const rules = text.split(/\r?\n/).filter((rule) => rule && (rule.match(/\*+/g)?.length ?? 0) <= MOST_WILDCARDS);
  if (rules.length === 0) return [];
  return [{ folder, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(rules) }];
}

/** `path` leads from the project's root, and `files` are those above it, outermost first. */
export function isIgnored(files: readonly IgnoreRules[], path: string): boolean {
  const verdicts = files.map(({ folder, matcher }) => matcher.test(path.slice(folder.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
