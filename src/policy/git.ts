import { mayBeOption } from "./find.js";
import { ask, byName, type Hazard, names, type Options, readOptions, valuesOf, type Word } from "./words.js";

interface GitCall {
  /** The options that precede the subcommand. */
  global: Options;
  verb: string;
  args: Word[];
}

export function readGit(all: readonly Word[]): GitCall {
  const global = readOptions(all, "c C git-dir work-tree namespace config-env", true);
  const [verb, ...args] = global.operands;
  return { global, verb: verb?.value ?? "", args };
}

const QUERIES =
  names(`status log show diff blame annotate grep shortlog describe whatchanged ls-files ls-tree cat-file rev-parse
  rev-list name-rev merge-base show-ref show-branch for-each-ref count-objects check-ignore check-attr diff-tree diff-files
  diff-index range-diff cherry version`);

const LIST_FILTERS = "contains no-contains merged no-merged points-at sort format";

function lists(flags: string): (args: Word[]) => boolean {
  const harmless = names(`${flags} ${LIST_FILTERS} l list color no-color column i`);
  return (args) => {
    const options = readOptions(args, LIST_FILTERS);
    return (
      options.given.every(({ name }) => harmless.has(name)) && (options.operands.length === 0 || options.has("l list"))
    );
  };
}

function startsWith(pattern: RegExp): (args: Word[]) => boolean {
  return (args) => pattern.test(args[0]?.value ?? "");
}

const SOMETIMES_QUERIES = byName<(args: Word[]) => boolean>({
  branch: lists("a r v all remotes verbose show-current"),
  tag: lists("n"),
  stash: startsWith(/^(?:list|show)$/),
  worktree: startsWith(/^list$/),
  submodule: startsWith(/^status$/),
  reflog: (args) => !valuesOf(args).some((value) => /^(?:expire|delete|drop|write)$/.test(value)),
  remote: (args) => args[0]?.value === "get-url" || valuesOf(args).every((value) => /^(?:-v|--verbose)$/.test(value)),
  config(args) {
    const { given, operands } = readOptions(args);
    const flags = given.map(({ name }) => name).filter((name) => !/^(?:global|local|system|show-\w+)$/.test(name));
    if (flags.length > 0) return flags.every((name) => /^(?:l|list|get(?:-all|-regexp)?)$/.test(name));
    const first = operands[0]?.value ?? "";
    return first === "get" || first === "list" || (operands.length === 1 && first.includes("."));
  },
});

function isQuery({ verb, args }: GitCall): boolean {
  return verb === "" || QUERIES.has(verb) || (SOMETIMES_QUERIES.get(verb)?.(args) ?? false);
}

export function gitOnlyReads(all: Word[]): boolean {
  const call = readGit(all);
  // Most settings, and these options, can name a program to run or a file to write.
  const isPlain = call.global.given.every(
    ({ name, value }) =>
      /^(?:C|P|no-pager|no-optional-locks|version)$/.test(name) ||
      (name === "c" && /^(?:color\.\w+=\w+|core\.quotepath=\w+|core\.pager=cat)$/i.test(value?.value ?? "")),
  );
  const runsMore = readOptions(call.args, "S G L n e").has("output ext-diff open-files-in-pager O help");
  return isPlain && !runsMore && !all.some(mayBeOption) && isQuery(call);
}

export function gitChangesRepository(all: Word[]): boolean {
  return !isQuery(readGit(all));
}

const DISCARDS = "It discards uncommitted changes.";
const DROPS = "It can drop commits that no other branch holds.";
const FORGETS = "It removes what git keeps for recovering lost work.";

/** A name with an extension may be a branch too, but `v1.2` and `release/1.x` are not taken for files. */
const LOOKS_LIKE_PATH = /^\.{1,2}(?:\/|$)|^:|\*|\/$|\.(?!x$)[a-z]\w{0,4}$|^\.\w|^(?:Make|Docker)file$/i;

const LOSSES = byName<(options: Options, values: string[]) => string | false>({
  reset: (options) => options.has("hard merge") && DISCARDS,
  clean: (options) => !options.has("n dry-run") && "It deletes files that git does not track.",
  restore: (options) => (!options.has("S staged") || options.has("W worktree")) && DISCARDS,
  switch: (options) =>
    options.has("f force discard-changes") ? DISCARDS : options.has("C") && options.operands.length > 1 && DROPS,
  checkout(options, values) {
    if (options.has("B") && options.operands.length > 0) return DROPS;
    const paths = valuesOf(options.operands);
    const namesFiles =
      values.slice(0, -1).includes("--") || paths.length > 1 || paths.some((path) => LOOKS_LIKE_PATH.test(path));
    return (
      (options.has("f force p patch ours theirs") || (namesFiles && !options.has("b B orphan t track"))) && DISCARDS
    );
  },
  "checkout-index rm": (options) => options.has("f force") && !options.has("cached n dry-run") && DISCARDS,
  "read-tree": (options) => options.has("reset") && options.has("u") && DISCARDS,
  push(options) {
    const rewrites =
      options.has("f d force force-with-lease delete mirror prune") ||
      valuesOf(options.operands).some((ref) => /^[+:]/.test(ref));
    return rewrites && !options.has("n dry-run") && "It overwrites or deletes history on the remote.";
  },
  // `git branch -M main` is how a new repository gets its branch's name.
  branch: (options) => (options.has("D f force") || (options.has("M") && options.operands.length > 1)) && DROPS,
  stash: (_, [action]) => (action === "drop" || action === "clear") && "It deletes stashed changes.",
  "worktree submodule": (options, [action]) =>
    /^(?:remove|deinit|update)$/.test(action ?? "") && options.has("f force") && DISCARDS,
  reflog: (_, [action]) => /^(?:expire|delete|drop)$/.test(action ?? "") && FORGETS,
  gc: (options) => options.has("prune") && FORGETS,
  prune: (options) => !options.has("n dry-run") && FORGETS,
  "update-ref": (options) => options.has("d") && "It deletes a branch or tag without any check.",
  "filter-branch filter-repo": () => "It rewrites the repository's history.",
});

export function gitHazard(all: Word[]): Hazard | undefined {
  const { verb, args } = readGit(all);
  const reason = LOSSES.get(verb)?.(readOptions(args, "b B e o s exclude source push-option"), valuesOf(args));
  return reason ? ask(reason) : undefined;
}
