import ignore from "ignore";

/** One `.gitignore` file. Its folder is empty for the project's root, and otherwise ends in a slash. */
export interface IgnoreRules {
  folder: string;
  /** A rule can only match a path that contains its `words`. */
  rules: { text: string; words: string[] }[];
}

/** Each further wildcard multiplies the worst cost of a match, and real rules need few. */
const MOST_WILDCARDS = 4;

export function parseIgnoreRules(content: string, folder: string): IgnoreRules {
  const rules = content
    .split(/\r?\n/)
    .filter((text) => /^[^#]/.test(text) && (text.match(/\*+/g)?.length ?? 0) <= MOST_WILDCARDS)
    .map((text) => ({ text, words: text.replace(/\[.*/, "").match(/\w+/g) ?? [] }));
  return { folder, rules };
}

/** The `paths` that are not ignored. They lead from the project's root; `files` are those above them, outermost first. */
export function withoutIgnored(files: readonly IgnoreRules[], paths: string[]): string[] {
  const all = paths.join("\n");
  // Compiling every rule of a stock ignore file would slow the start, and few of them can match.
  const matchers = files.map(({ folder, rules }) => {
    const likely = rules.filter(({ words }) => words.every((word) => all.includes(word))).map(({ text }) => text);
    return { folder, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(likely) };
  });
  return paths.filter((path) => {
    const verdicts = matchers.map(({ folder, matcher }) => matcher.test(path.slice(folder.length)));
    return !verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored;
  });
}
