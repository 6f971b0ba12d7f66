import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CinchError } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { commitTree, isAncestor } from "./worktree.js";
import { outputOf, type Repository } from "./worktree-git.js";

/** One commit that holds both, made without a checkout. Throws if they conflict. */
export async function mergeCommits(repository: Repository, ours: string, theirs: string): Promise<string> {
  if (await isAncestor(repository, theirs, ours)) return ours;
  if (await isAncestor(repository, ours, theirs)) return theirs;
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const result = await repository.attempt(args);
  const [tree = "", ...conflicts] = result.output.toString().split("\0").filter(Boolean);
  if (result.code === 1 && conflicts.length > 0) {
    throw new CinchError(
      "rejected",
      `The results that it starts from conflict in ${oneLine(conflicts.join(", "), 200)}.`,
      {
        fix: "Put one of those tasks after the other, or merge their branches by hand.",
      },
    );
  }
  if (result.code === 129) throw new CinchError("unsupported", "Merging the results of tasks needs git 2.38 or later.");
  outputOf(args, result);
  return repository.git(["commit-tree", tree, "-p", ours, "-p", theirs, "-m", "Merge the results of earlier tasks"]);
}

/** The difference between two commits, binary files and modes included. */
export async function patchBetween(repository: Repository, from: string, to: string): Promise<Buffer> {
  if (from === to) return Buffer.alloc(0);
  const args = ["diff-tree", "-p", "--binary", "--full-index", "--no-ext-diff", "--no-textconv", from, to];
  const result = await repository.attempt(args);
  outputOf(args, result);
  return result.output;
}

/** A commit of the patch on top of `parent`. No file is written, so a patch from elsewhere can reach none. */
export async function commitPatch(
  repository: Repository,
  parent: string,
  patch: Uint8Array,
  message: string,
): Promise<string> {
  if (patch.length === 0) return parent;
  const scratch = await mkdtemp(join(tmpdir(), "cinch-patch-"));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    await repository.git(["read-tree", parent], { env });
    await repository.git(["apply", "--cached", "--whitespace=nowarn"], { env, input: patch });
    return await commitTree(repository, await repository.git(["write-tree"], { env }), parent, message);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
