import type { ToolCall } from "../../core/messages.js";
import type { Slip } from "../../core/model.js";
import { editCall } from "../../tools/choices.js";
import type { Intent } from "../intent/intent.js";
import { keywordsOf } from "../intent/keywords.js";
import type { Renaming } from "../intent/renaming.js";
import { withoutCourtesy } from "../intent/sentences.js";
import { type Asking, askForDraft, type Manner } from "./ask.js";
import { doubtAbout, losesText } from "./doubts.js";
import { editsBetween } from "./edits.js";
import { withLostLines } from "./lost-lines.js";
import { BEFORE_PARAGRAPH, faithfulRewrite } from "./mend.js";
import { indentOf, isBlank, type Passages, passagesFor, type Source, type Span } from "./passage.js";
import { withoutNamedLines } from "./removal.js";
import { renamed } from "./renaming.js";
import { withoutStrayChanges } from "./strays.js";
import { isCode, withCommasMended } from "./syntax.js";

export interface Job {
  path: string;
  /** With plain line feeds. An edit restores the file's own line ends. */
  before: string;
  intent: Intent;
  /** What the latest failed check or command printed. */
  failure: string | undefined;
  renaming: Renaming | undefined;
}

export type Drafted = { calls: ToolCall[]; repair?: string } | { slip: Slip };

/** None of the drafts would do. */
export const NO_DRAFT = "no_draft";
/** None was made, since the request points to no part of a long file. */
export const NO_PASSAGE = "no_passage";

/** The edits that make a requested change to one file, or why none of the model's drafts would do. */
export async function draftChange(job: Job, asking: Asking): Promise<Drafted> {
  const { path, before, intent, failure, renaming } = job;
  const source: Source = { path, lines: before.split("\n") };
  if (renaming) return { calls: renamingEdits(job, renaming) };

  // A removal, or a JSON file's commas, may need no model.
  const left = withoutNamedLines(source, intent)?.join("\n") ?? (intent.details.isAboutSyntax ? before : undefined);
  const plain = left && (await withCommasMended(path, left));
  if (plain && !(await doubtAbout({ ...job, after: plain }))) return { calls: editsBetween(path, before, plain) };

  const passages = passagesFor(source, intent, [...new Set([...intent.keywords, ...keywordsOf(failure ?? "")])]);
  if (!passages) return { slip: { kind: NO_PASSAGE } };
  const wish = [failure, withoutCourtesy(intent.text)].filter(Boolean).join("\n\n");
  let doubt: string | undefined;
  for (const [manner, span] of triesOn(passages, job)) {
    const drafted = await redrafted(job, span, (passage) => askForDraft(asking, manner, passage, wish));
    const after = drafted && failure ? withFirstChangeOnly(before, drafted) : drafted;
    doubt = after === undefined ? "it held no code block" : await doubtAbout({ ...job, after });
    const repair = manner === "after the conversation" ? undefined : "redraft";
    if (after !== undefined && !doubt) return { calls: editsBetween(path, before, after), repair };
  }
  return { slip: { kind: NO_DRAFT, detail: `its last try at ${path}: ${doubt}` } };
}

/** Each try differs in its wording or its passage, since the same question would get the same reply. */
function triesOn({ likeliest, focused, line, runnerUp }: Passages, { path, intent, failure }: Job): [Manner, Span][] {
  const isBug = isCode(path) && (intent.change.isComplaint || failure !== undefined);
  const tries: [Manner, Span | undefined][] = [
    ["after the conversation", likeliest],
    ["alone", focused],
    [isCode(path) ? "diagnosed" : "alone", line],
    ["as a bug report", isBug ? focused : undefined],
    runnerUp ? ["alone", runnerUp] : ["sampled", line ? undefined : focused],
  ];
  return tries.filter((attempt): attempt is [Manner, Span] => attempt[1] !== undefined);
}

/** Beside a fix it often breaks another function. What failed will be run again, and will show if more is needed. */
function withFirstChangeOnly(before: string, after: string): string {
  const [old, fresh] = [before.split(BEFORE_PARAGRAPH), after.split(BEFORE_PARAGRAPH)];
  const first = fresh.findIndex((part, index) => part !== old[index]);
  return old.length === fresh.length ? old.with(first, fresh.at(first) ?? "").join("") : after;
}

function renamingEdits({ path, before }: Job, renaming: Renaming): ToolCall[] {
  const { from, to } = renaming;
  const after = renamed(path, before, renaming);
  const isEveryOne = after === before.replaceAll(from, () => to);
  return isEveryOne ? [editCall(path, from, to, true)] : editsBetween(path, before, after);
}

/** The file with one passage rewritten. The model sees it without its margin, which it would not copy. */
async function redrafted(
  job: Job,
  { start, end }: Span,
  ask: (passage: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const { path, before, intent } = job;
  const lines = before.split("\n");
  const old = lines.slice(start, end);
  const written = old.filter((line) => !isBlank(line));
  const margin = written[0]?.slice(0, Math.min(...written.map(indentOf))) ?? "";
  const passage = old.map((line) => line.slice(margin.length)).join("\n");
  const draft = await ask(passage.trimEnd());
  if (draft === undefined) return undefined;
  const fresh = faithfulRewrite(passage, draft, intent).trimEnd() + passage.slice(passage.trimEnd().length);
  const placed = fresh.split("\n").map((line) => (isBlank(line) ? line : margin + line));
  const after = lines.toSpliced(start, end - start, ...placed).join("\n");
  // In code, a line that is gone may be a part of the change.
  const isExcerpt = !intent.change.mayCut && (!isCode(path) || losesText({ ...job, after }));
  const whole = isExcerpt ? withLostLines(before, after) : after;
  const { change, details } = intent;
  const isOneValue = !isCode(path) && !change.mayCut && !change.isComplaint && !details.isCompound;
  const changed = whole === before ? after : whole;
  return withCommasMended(path, isOneValue ? withoutStrayChanges(before, changed, intent) : changed);
}
