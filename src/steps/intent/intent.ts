import { headAndTail } from "../../core/text.js";
import { type Change, changeIn } from "./change.js";
import { type Command, commandIn } from "./command.js";
import { type Details, detailsIn } from "./details.js";
import { keywordsOf } from "./keywords.js";
import { type Question, questionIn } from "./question.js";
import { type Renaming, renamingIn } from "./renaming.js";
import { filesIn, sentencesIn } from "./sentences.js";

/** What the words of a request ask for. English only: a request in another language is `unclear`. */
export interface Intent {
  text: string;
  /** `change` holds only given a file that the request is about: "we need a plan" may have none. */
  kind: "change" | "command" | "question" | "talk" | "unclear";
  keywords: string[];
  namesFile: boolean;
  onlyReads: boolean;
  /** It says that a test fails, and does not put the fault in the test. */
  blamesCode: boolean;
  change: Change;
  command: Command;
  details: Details;
  question: Question | undefined;
  renaming: Renaming | undefined;
}

/** The middle of a longer request is more likely a pasted log than an order. */
const MOST_READ = 4000;
const FORBIDS_CHANGE =
  /\b(?:do not|don't|without(?: to)?) (?:chang|edit|touch|modify)\w* (?:anything|nothing|any files?|it)(?! else| other| but| except)\b/i;
const TALK =
  /^(?:hi|hello|hey|thanks|thank you|ok|yes|no|great|good)\b[^,]*$|\b(?:gone|fixed|solved|works|leave it|never mind)\b/i;
const A_TEST = /\b(?:tests?|specs?|pytest|cargo (?:check|build)|go (?:build|vet))(?:\b|_)|_(?:test|spec)\b/i;
const BLAMES_TEST =
  /\b(?:fix|update|correct|change|add|write) (?:the |an? )?tests?\b(?!\.\w)|\b(?:delete|remove|skip) (?:\w+ ){0,2}test|\b(?:in|to) (?:the tests?|\S*(?:test|spec)\S*\.\w+)\b|\btests? (?:is|are) (?:wrong|out)/i;
const FAILS = /\b(?:fail\w*|red|broken|(?:make|get) (?!sure)(?:\S+ ){1,3}pass)\b/i;
/** It names what is to stay as it is. */
const ASIDE = /(?:[,;(]|\b(?:but|and)) ?(?:leave|keep|not|don't|do not|(?:[\w']+ ){1,6}stays?)\b[^,;)]*/gi;

export function intentOf(request: string): Intent {
  const text = headAndTail(request, MOST_READ);
  const sentences = sentencesIn(text);
  const command = commandIn(sentences);
  const change = changeIn(sentences, command);
  const question = questionIn(sentences, change);
  const forbidsChange = FORBIDS_CHANGE.test(text) && !(change.isOrdered && /\bwithout\b/i.test(text));
  const isCommand = command.runs || command.handlesFile;

  const renaming = isCommand ? undefined : renamingIn(sentences);

  function kind(): Intent["kind"] {
    if (isCommand) return "command";
    if (forbidsChange) return question ? "question" : "talk";
    if (change.isOrdered || change.edits || renaming) return "change";
    if (question) return "question";
    if (TALK.test(text) || !sentences.orders.some(Boolean)) return "talk";
    return change.isWish ? "change" : "unclear";
  }

  return {
    text,
    kind: kind(),
    keywords: keywordsOf(text.replace(ASIDE, " ")),
    namesFile: sentences.all.some((sentence) => filesIn(sentence).length > 0),
    onlyReads: forbidsChange || question?.isDirect === true,
    blamesCode: kind() === "change" && A_TEST.test(text) && FAILS.test(text) && !BLAMES_TEST.test(text),
    change,
    command,
    details: detailsIn(text),
    question,
    renaming,
  };
}
