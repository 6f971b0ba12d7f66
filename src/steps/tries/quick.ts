import { type FileKind, kindOfFile } from "../../code/file-kinds.js";
import { type Finding, findCode } from "../../code/finding/find-code.js";
import { showCode } from "../../code/finding/show.js";
import { conversation, nextRequest, nextRequestWith } from "../../core/conversation.js";
import type { ToolCall } from "../../core/messages.js";
import type { Run } from "../../core/run.js";
import { requestWork, sessionWork } from "../../core/work.js";
import { asksForCodeLater } from "../../tools/choices.js";
import { attemptsOf } from "../gate.js";
import { lineDraft, passageDraft, pickLine, VARIED, wishOf } from "../rewrite/draft.js";
import { editsBetween } from "../rewrite/edits.js";
import { targetIn } from "../rewrite/target.js";
import type { Tries } from "../tries.js";

/**
 * The tries at one passage, before the next likeliest has its turn. The model often finds the wrong line, and seldom
 * mends it at once, but a further replacement comes from the server's cache in a few seconds.
 */
const FORMS = [
  "new line",
  "same line",
  "same line",
  "same line",
  "new line",
  "same line",
  "same line",
  "passage",
] as const;
/** Some faults need more than one passage changed, so now and then the model starts over with its tools. */
const WHOLE_TRY_EVERY = 26;
const TOKENS_FOR_TEST = 200;

/** Tries that ask straight for a change to a passage that the check's failure points to. */
export interface QuickTries {
  /** Whether there is such a passage. Only a check that failed on the clean files can tell a fix from a harmless change. */
  arePossible(run: Run): Promise<boolean>;
  isDue(run: Run): Promise<boolean>;
  /** The edits of the current try, or none where its draft will not do. */
  draft(run: Run): Promise<ToolCall[]>;
}

export function quickTries({ openProject, toolMode }: Tries): QuickTries {
  const pickedLines = new Map<string, string[]>();
  const drafts = new Set<string>();
  let picked: string | undefined;
  let found: Finding[] | undefined;

  async function findingsIn(kind: FileKind, { log, signal }: Run): Promise<Finding[]> {
    const { checkBefore } = log.read(requestWork);
    if (!openProject || checkBefore?.passed !== false || !asksForCodeLater(log.read(conversation).prompt.tools))
      return [];
    found ??= await findCode(openProject(signal), {
      request: log.read(sessionWork).requests.at(-1),
      failure: checkBefore.output,
    });
    return found.filter(({ source, isNamed }) => isNamed && kindOfFile(source.path) === kind);
  }
  const arePossible = async (run: Run): Promise<boolean> => (await findingsIn("source", run)).length > 0;

  async function draft(run: Run): Promise<ToolCall[]> {
    const index = attemptsOf(run.log) - 2;
    const suspects = await findingsIn("source", run);
    const suspect = suspects[Math.floor(index / FORMS.length) % suspects.length];
    if (!suspect || !openProject) return [];
    const { messages } = run.log.read(conversation);
    const test = showCode((await findingsIn("test", run)).slice(0, 1), {
      tokens: TOKENS_FOR_TEST,
      isKnown: (lines) => messages.some(({ text }) => text.includes(lines)),
    });
    const request = test ? nextRequestWith(run.log, test) : nextRequest(run.log);
    const asking = { run, toolMode, request, project: openProject(run.signal), isHasty: true };
    const { source, passage, line } = suspect;
    const target = await targetIn(source, wishOf(asking), passage, line);
    const form = FORMS[index % FORMS.length];
    if (form === "new line") {
      const earlier = pickedLines.get(target.code) ?? [];
      picked = await pickLine(target, asking, earlier);
      pickedLines.set(target.code, picked ? [...earlier, picked] : earlier);
    }
    const drafted =
      picked && form !== "passage"
        ? await lineDraft(target, picked, asking, form === "new line" ? undefined : VARIED)
        : await passageDraft(target, asking, VARIED);
    if (!("after" in drafted) || drafts.has(drafted.after)) return [];
    drafts.add(drafted.after);
    return editsBetween(source.path, source.lines.join("\n"), drafted.after);
  }

  return { arePossible, draft, isDue: async (run) => attemptsOf(run.log) % WHOLE_TRY_EVERY !== 0 && arePossible(run) };
}
