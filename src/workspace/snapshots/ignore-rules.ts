import ignore, { type Ignore } from "ignore";
import { contentAt, hashOf } from "./states.js";

export interface IgnoreRules {
  /** Differs whenever the rules do, so that earlier verdicts can be kept while it does not. */
  readonly signature: string;
  /** `path` is relative to the project's root, and ends in a slash for a folder. */
  ignores(path: string): boolean;
}

/** What tools rebuild, for projects that have no `.gitignore` yet. */
const ALWAYS_IGNORED = "node_modules/\n__pycache__/\n.venv/\n";

export function baseRules(root: string): IgnoreRules {
  return withFile(extend({ signature: "", ignores: () => false }, "", ALWAYS_IGNORED), "", `${root}/.git/info/exclude`);
}

/** Adds the patterns in `file`, which apply below `folder` and win over the outer ones. */
export function withFile(outer: IgnoreRules, folder: string, file: string): IgnoreRules {
  const content = contentAt(file, "file");
  return content ? extend(outer, folder, new TextDecoder().decode(content)) : outer;
}

function extend(outer: IgnoreRules, folder: string, patterns: string): IgnoreRules {
  let matcher: Ignore | undefined;
  return {
    signature: hashOf(`${outer.signature}${folder}\n${patterns}`),
    ignores(path) {
      matcher ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
      const { ignored, unignored } = matcher.test(path.slice(folder.length));
      return ignored || (!unignored && outer.ignores(path));
    },
  };
}
