import { FILE, sentencesOf } from "./wording.js";

const CHANGE_VERB =
  /(?:^|^in \S+,? |, |\band |\bthen |\bplease )(fix|rename|replace|bump|change|update|edit|delete|remove|add|append|insert|set|move|copy|create|write|save|implement|correct|modify|rewrite|refactor|prepend|put|swap|enable|disable|turn|increase|decrease|raise|lower|uncomment|comment out|make(?! sure))\b/i;
const ORDERS_COMMAND = new RegExp(
  `^(?:please )?(?:run|execute|(?:rename|move|delete|remove|copy) (?:the )?(?:(?:file|folder|directory)\\b|\`?${FILE.source}(?!.* from )))`,
  "i",
);
const QUESTION = /^(?:[^,\n]{1,80}, )?(?:what|which|who|where|when|why|how|is|are|does|did)\b/i;
const REPLACEMENT =
  /^(?:in \S+ )?(?:rename|replace) (?:(?:the|every|all|each|word|text|function|method|class|variable|constant|key|occurrences? of) )*(?:["'`]([^"'`]{1,80})["'`]|(\S{1,80})) (?:to|with) \S+(?: (?:in|everywhere|throughout)\b(?: \S+){0,3})?$/i;

/** An order to change a file that it names, to fix or rename something, or to give something a value. */
export function asksForChange(request: string): boolean {
  return sentencesOf(request).some((sentence) => {
    const verb = /^(?:how|what|why|where|which|do not|don't)\b/i.test(sentence)
      ? undefined
      : CHANGE_VERB.exec(sentence)?.[1];
    const givesValue = /^(?:set|change) \S+ to\b/i.test(sentence);
    return verb !== undefined && (FILE.test(sentence) || givesValue || /^(?:fix|rename|replace|bump)$/i.test(verb));
  });
}

export function asksForNewFile(request: string): boolean {
  return /\b(?:create|write|save|copy|move|rename|new file|tests?)\b/i.test(request);
}

/** An order to run something, or to do something to a file as a whole. */
export function asksForCommand(request: string): boolean {
  return ORDERS_COMMAND.test(request);
}

/** It names a file, and does not merely ask to be told about it. */
export function asksForWork(request: string): boolean {
  const asksToBeTold = /\b(?:explain|describe|summari[sz]e|show|tell|list|read|review)\b|\?/i.test(request);
  return !asksToBeTold && !isQuestion(request) && sentencesOf(request).some((sentence) => FILE.test(sentence));
}

export function isQuestion(request: string): boolean {
  return QUESTION.test(request) && !asksForChange(request);
}

export function asksWhere(request: string): boolean {
  return /^(?:where|(?:in )?wh(?:ich|at) files?)\b/i.test(request);
}

export function asksAboutProject(request: string): boolean {
  return (
    isQuestion(request) &&
    /\b(?:files?|folders?|director(?:y|ies)|project|repo(?:sitory)?|code(?:base)?|define[ds]?)\b/i.test(request)
  );
}

/** The A of a request that is only "rename A to B" or "replace A with B". */
export function textToReplace(request: string): string | undefined {
  const [, quoted, word] = REPLACEMENT.exec(request.trim()) ?? [];
  return quoted ?? word;
}
