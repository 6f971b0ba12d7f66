import { A_FILE, CLAUSE, ordering, type Sentences } from "./sentences.js";

/** What a request wants of the shell. */
export interface Command {
  runs: boolean;
  /** It wants the tests run, and says no more of how. */
  runsTests: boolean;
  forbidsRunning: boolean;
  /** It moves, copies or deletes a file as a whole. */
  handlesFile: boolean;
  /** It speaks of several files, or of a folder, which may take more than one command. */
  isForSeveral: boolean;
  /** A later step may take one. */
  isMentioned: boolean;
  /** That file, if it is named straight after the verb. */
  operand: string | undefined;
  /** Its new name, if that is all that happens to it. */
  newName: string | undefined;
  /** A command line that it spells out, such as `npm test` or `python3 a.py`. */
  line: string | undefined;
}

const RUNNING =
  /^(?:run|execute|launch)\b(?!-)|^try \S+\.\w+ with\b|\bthe tests pass\?|^what exit code|\bdo I get (?:if|when) I run\b|\bwhat (?:it|does \S+) prints?\b/i;
const RUNNING_TESTS =
  /^(?:run|execute|launch) (?:all )?(?:the|my|our) (?:unit )?test(?:s| suite)(?: in \S+\.\w+)?(?:\W*$|,| and | for me)|\bthe tests pass\?/i;
const FORBIDS_RUNNING = /\b(?:do not|don't|never|without) (?:run|execut)/i;
const KEEPING_OUTPUT =
  /\b(?:put|save|write|store|capture|send|redirect|need|want|from) (?:the )?(?:output of|what \S+ prints|\S+'s output)\b/i;
const FILE_VERB = "rename|move|delete|remove|copy|duplicate|back up|get rid of|make a (?:\\w+ )?(?:copy|backup) of";
/** In "remove the file check", no file is meant. */
const END_OF_PHRASE =
  "(?=\\W*$|[,;(]| (?:in|into|to|from|under|inside|that|which|called|named|and|as|with|ending|here|for|out|over|\\S*[./]\\S*)\\b)";
const FILE_OPERATION = new RegExp(
  [
    `${CLAUSE}(?:${FILE_VERB}) (?:(?!from |in |of )[\\w*.-]+ ){0,4}(?:files?|folders?|director(?:y|ies))${END_OF_PHRASE}`,
    // Something that is removed from or in a place is more often text than a file.
    `${CLAUSE}(?:${FILE_VERB}) (?:the |my |old |unused |empty )*(?<operand>${A_FILE})(?!\`? (?:lines?|calls?|statements?|entry)\\b)(?!.* (?:from|in)\\b(?!.*\\b(?:folder|directory|to)\\b))`,
    `^${A_FILE} (?:belongs in|should be (?:called|named|renamed|moved|deleted)|(?:is|isn't) (?!missing).*\\b(?:${FILE_VERB}|bin) it\\b|(?:->|→) ${A_FILE}\\W*$)`,
    `^there(?:'s| is| are) (?:\\S+ ){1,4}files?\\b.*\\b(?:${FILE_VERB}) (?:it|them)\\b`,
  ].join("|"),
  "i",
);
const BEFORE_NEXT_STEP = /,? (?:and|then|and then) (?=(?:update|change|fix|adjust)\b)/i;
export const RUNNER = /\b(?:node|python3?|pytest|bash|sh|ruby|deno|bun|go run) (?:-[\w-]+ )*/;
/** It holds no character that means anything to a shell. */
const COMMAND_LINE = new RegExp(
  `${RUNNER.source}\\w[\\w./-]*\\.\\w+|\\b(?:(?:npm|yarn|pnpm|make) test|cargo (?:test|check|build)|go (?:test|build|vet)(?: \\./\\.\\.\\.)?|pytest)(?![\\w:-])`,
);

export function commandIn({ text, all, orders, says }: Sentences): Command {
  const [first = ""] = all;
  const operation = orders
    .flatMap(stepsOf)
    .map((step) => FILE_OPERATION.exec(step))
    .find(Boolean);
  const forbidsRunning = FORBIDS_RUNNING.test(text);
  const line = forbidsRunning ? undefined : COMMAND_LINE.exec(text)?.[0];
  const isBareLine = line !== undefined && first.replace(/[`.]/g, "") === line.replaceAll(".", "");
  return {
    runs:
      !forbidsRunning && (RUNNING.test(first) || isBareLine || (says(KEEPING_OUTPUT) && !says(ordering("fix|change")))),
    runsTests: !forbidsRunning && !line && RUNNING_TESTS.test(first),
    forbidsRunning,
    handlesFile: Boolean(operation),
    isForSeveral: /\b(?:files|folders?|director(?:y|ies)|all|both|every)\b|\/| and /i.test(text),
    isMentioned: /\b(?:move|copy|run) (?:it|them|the tests|\S+\.\w)/i.test(text),
    operand: operation?.groups?.operand?.replaceAll("`", ""),
    newName: /^rename \S+ to `?(\w[\w.-]*\.\w+)`?\.?$/i.exec(operation?.input ?? "")?.[1],
    line,
  };
}

/** "Rename a.py to b.py and update the import in c.py" has two. */
export function stepsOf(order: string): string[] {
  return order.split(BEFORE_NEXT_STEP);
}
