import type { ToolCall } from "../../core/messages.js";
import type { Slip } from "../../core/model.js";
import { editCall } from "../../tools/choices.js";
import { type Asking, askForDraft, type Manner } from "./ask.js";
import { doubtAbout } from "./doubts.js";
import { editsBetween } from "./edits.js";
import { faithfulRewrite } from "./mend.js";
import { indentOf, isBlank, passagesFor, type Source, type Span } from "./passage.js";
import { withoutNamedLines } from "./removal.js";
import { type Renaming, renamed } from "./renaming.js";
import { withCommasMended } from "./syntax.js";

export interface Job {
  path: string;
  /** With plain line feeds. An edit restores the file's own line ends. */
  before: string;
  request: string;
  /** What the latest failed check or command printed. */
  failure: string | undefined;
  renaming: Renaming | undefined;
}

export type Drafted = { calls: ToolCall[]; repair?: string } | { slip: Slip };

/** None of the drafts would do. */
export const NO_DRAFT = "no_draft";
/** None was made, since the request points to no part of a long file. */
export const NO_PASSAGE = "no_passage";

/** Each try, with the passage that it is made on if there are that many. */
const TRIES: [Manner, number][] = [
  ["after the conversation", 0],
  ["alone", 0],
  ["alone, sampled", 1],
];

/** The edits that make a requested change to one file, or why none of the model's drafts would do. */
export async function draftChange(job: Job, asking: Asking): Promise<Drafted> {
  const { path, before, request, renaming } = job;
  const source: Source = { path, lines: before.split("\n") };
  if (renaming) return { calls: renamingEdits(job, renaming) };

  const left = withoutNamedLines(source, request);
  const shortened = left && (await withCommasMended(path, left.join("\n")));
  if (shortened && !(await doubtAbout({ ...job, after: shortened }))) {
    return { calls: editsBetween(path, before, shortened) };
  }

  const wish = job.failure ? `${job.failure}\n\n${request}` : request;
  const passages = passagesFor(source, wish);
  const [likeliest] = passages;
  if (!likeliest) return { slip: { kind: NO_PASSAGE } };
  let doubt: string | undefined;
  for (const [manner, rank] of TRIES) {
    const span = passages[rank] ?? likeliest;
    const after = await redrafted(source, span, request, (passage) => askForDraft(asking, manner, passage, wish));
    doubt = after === undefined ? "it held no code block" : await doubtAbout({ ...job, after });
    const repair = manner === "after the conversation" ? undefined : "redraft";
    if (after !== undefined && !doubt) return { calls: editsBetween(path, before, after), repair };
  }
  return { slip: { kind: NO_DRAFT, detail: `its last try at ${path}: ${doubt}` } };
}

function renamingEdits({ path, before }: Job, renaming: Renaming): ToolCall[] {
  const { from, to } = renaming;
  const after = renamed(path, before, renaming);
  const isEveryOne = after === before.replaceAll(from, () => to);
  return isEveryOne ? [editCall(path, from, to, true)] : editsBetween(path, before, after);
}

/** The file with one passage rewritten. The model sees it without its margin, which it would not copy. */
async function redrafted(
  { path, lines }: Source,
  { start, end }: Span,
  request: string,
  ask: (passage: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const old = lines.slice(start, end);
  const written = old.filter((line) => !isBlank(line));
  const margin = written[0]?.slice(0, Math.min(...written.map(indentOf))) ?? "";
  const passage = old.map((line) => line.slice(margin.length)).join("\n");
  const draft = await ask(passage.trimEnd());
  if (draft === undefined) return undefined;
  const fresh = faithfulRewrite(passage, draft, request).trimEnd() + passage.slice(passage.trimEnd().length);
  const placed = fresh.split("\n").map((line) => (isBlank(line) ? line : margin + line));
  return withCommasMended(path, lines.toSpliced(start, end - start, ...placed).join("\n"));
}
