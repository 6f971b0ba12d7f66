import type { Change } from "./change.js";
import type { Sentences } from "./sentences.js";

/** What a request wants to be told. */
export interface Question {
  /** It is put as a question, and not as "show me". */
  isDirect: boolean;
  asksWhere: boolean;
  asksForDefinition: boolean;
  isAboutProject: boolean;
  /** The answer has to be run or counted, and cannot be read off. */
  needsCommand: boolean;
}

const TO_BE_TOLD =
  /\b(?:explain|describe|summar\w+|overview|(?:show|tell|say|remind) me|walk me|let me know|curious|I wonder|(?:want|like) to know|can't remember|what differs)\b|^(?:show|list|read|review|find|look|check|count|compare|number of)\b/i;
/** It still holds when a sentence on the manner follows, such as "Keep it short." */
const TO_EXPLAIN = /^(?:explain|describe|review|summari[sz]e|teach|tell me)\b|\bhelp (?:me )?understand/i;
const NEEDS_A_COMMAND =
  /\b(?:how many (?:\w+ )?(?:lines|words|characters|bytes|rows|files|times)|how (?:big|large)|count|sum|run (?:it|them)|does \S+ (?:print|output)|pass(?:es)?|git)\b/i;

export function questionIn({ text, all, endsInQuestion }: Sentences, change: Change): Question | undefined {
  const asks = endsInQuestion || TO_BE_TOLD.test(all.at(-1) ?? "") || TO_EXPLAIN.test(all[0] ?? "");
  if (!asks || change.isOrdered || change.edits) return undefined;
  return {
    isDirect: endsInQuestion,
    asksWhere: /\b(?:where|wh(?:ich|at) (?:\w+ )?files?)\b/i.test(text),
    asksForDefinition: /\b(?:defin|declar|implement)/i.test(text),
    isAboutProject:
      /\b(?:files?|folders?|director(?:y|ies)|project|repo(?:sitory)?|code(?:base)?|define[ds]?|tests)\b/i.test(text),
    needsCommand: NEEDS_A_COMMAND.test(text),
  };
}
