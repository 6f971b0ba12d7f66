import { type Command, stepsOf } from "./command.js";
import { A_FILE, filesIn, ordering, type Sentences } from "./sentences.js";

/** What a request wants done to files. */
export interface Change {
  /** It orders a change to a file that it names, a fix, a renaming or a new value. */
  isOrdered: boolean;
  /** It has a verb that changes something, though perhaps no file. */
  edits: boolean;
  /** It says how things should be. */
  isWish: boolean;
  isComplaint: boolean;
  /** Nothing that is there is to be altered. */
  onlyAdds: boolean;
  /** Some of the file may rightly be gone afterwards. */
  mayCut: boolean;
  /** The words for what is to go, without those for where it is, if a removal is all that is asked for. */
  removal: string | undefined;
  mayCreate: boolean;
  /** The file that it asks to have made, if its words single one out. */
  newFile: string | undefined;
  /** What is to be written comes from the project or the machine, and not from the request. */
  isDerived: boolean;
  /** The files of which each has to change. */
  targets: string[];
  /** It means every file that it describes, as in "both locale files". */
  isForEachFile: boolean;
  /** The file in "move X from a.py to b.py". */
  origin: string | undefined;
}

const ADDS = "add|append|insert|prepend|put(?!.* to \\d| it back)|include|stick";
const REMOVES = "remove|delete|drop|strip|erase|get rid of|take(?= .*\\b(?:out|off)\\b)";
const MENDS = "fix(?:ing)?|repair|correct|sort (?:it|this|that) out|make (?:\\S+ ){1,2}(?:work|pass|compile)";
const ALTERS = `${MENDS}|rename|replace|bump|change|update|edit|set|move|copy|modify|rewrite|refactor|swap|switch|enable|disable|turn|increase|decrease|raise|lower|reduce|mark|tick|double|uncomment|comment out|call it|make(?= (?:it|them|the|this) )`;
const CREATES =
  "create|write(?!.* in (?:the )?chat)|save|implement|generate|duplicate|make(?! sure)|give(?= (?!me )(?:\\S+ ){1,4}an? )";
const [ADDING, REMOVING, ALTERING] = [ordering(ADDS), ordering(REMOVES), ordering(ALTERS)];
const EDITING = ordering(`${ADDS}|${REMOVES}|${ALTERS}`);
const CHANGING = ordering(`${ADDS}|${REMOVES}|${ALTERS}|${CREATES}`);
const NEEDS_NO_FILE = ordering(`${MENDS}|rename|replace|bump|(?:set|change) \\S+ to`);
const LACKING = /\bneeds (?:an?|another) (?!\w+er |new |different )/i;
const WISH =
  /\b(?:should(?:n't)?|must|needs?|ought to|ha(?:s|ve) to|supposed to|I (?:want|wish)(?! to (?:know|understand))|I'd (?:like|prefer)(?! to know)|instead|rather than)\b|\S (?:->|→) \S/i;
const FAULT =
  /\b(?:fix\w*|repair|bug|wrong|broken|typo|misspel\w+|missing|forgot|crash\w*|fail\w*|\w*error|panics?|throws?|dies|(?:is|are) red|not found|(?:won't|doesn't|does not|isn't) (?:pars|compil|load|run|work)\w*|make (?:\S+ ){1,2}(?:work|pass|compile)|sort (?:it|this|that) out|(?:gives|returns|sorts|prints)\b.{0,80}\b(?:but|when it should|should (?:be|go)|instead of))\b/i;
const CUTTING =
  /\b(?:cut|move|merge|inline|replace|rewrite|simplify|shorten|clean|keep|only|minus|lose|no more|any ?more|no longer|can go|twice|duplicated?)\b/i;
const CREATING =
  /\b(?:create|write|save|copy|move|rename|generate|new|(?:need|want|make|add|like|love|start)(?: me)? an?|add (?:\w+ )?tests?)\b/i;
const NEW_FILE = new RegExp(
  `(?:\\b(?:create|write|generate|(?:is|'s) no)|^(?=\\S+ (?:is missing[,;.]|with |containing ))|\\b(?:an?|new)(?: (?!to |in |of |for |from |on )[\\w-]+,?){0,4}|\\b(?:called|named|name is)) ?(?<![\\w./-])(${A_FILE}|\\.\\w[\\w.]*\\w(?! class| rule))(?!\`? (?:line|entry|link|rule)\\b)`,
  "i",
);
const LISTED_FILES = new RegExp(
  `\\b(?:in|to|from|update|fix|both) ((?:${A_FILE},? ){1,7}and (?:in )?${A_FILE})\\W*$`,
  "i",
);
const ORIGIN = new RegExp(`^move .{1,100}? (?:from|out of) (${A_FILE})`, "i");

export function changeIn(sentences: Sentences, command: Command): Change {
  const { text, orders, says } = sentences;
  const mayCut = says(REMOVING) || CUTTING.test(text);
  const isOnFile = orders.some((order) => filesIn(order).length > 0 && CHANGING.test(order));
  const captured = (pattern: RegExp): string | undefined =>
    orders.flatMap((order) => pattern.exec(order)?.[1]?.replaceAll("`", "") ?? [])[0];
  return {
    isOrdered: says(NEEDS_NO_FILE) || command.handlesFile || isOnFile,
    edits: says(EDITING),
    isWish: says(WISH) || says(FAULT),
    isComplaint: FAULT.test(text),
    onlyAdds: (says(ADDING) || says(LACKING)) && !says(ALTERING) && !mayCut && !/\binstead\b/i.test(text),
    mayCut,
    removal: removalIn(sentences),
    mayCreate: CREATING.test(text),
    newFile: captured(NEW_FILE),
    isDerived: /\b(?:listing|list of (?:all|the)|output|files|current|today)\b/i.test(text),
    targets: orders.flatMap(targetsOf),
    isForEachFile: says(/\b(?:both|all|each|every) (?:\w+ ){0,3}files?\b/i),
    origin: captured(ORIGIN),
  };
}

function removalIn({ orders, says }: Sentences): string | undefined {
  const order = orders.find((sentence) => REMOVING.test(sentence));
  if (!order || says(ALTERING) || says(ADDING)) return undefined;
  const [lead = "", , rest = ""] = order.split(REMOVING);
  const [object = ""] = rest.split(/ (?:from|in|of|out|off|under|inside|since|because)\b|[,;] /);
  const pointsBack = /^ (?:it|him|her|them|that(?: \w+)?|its (?:row|line|entry))\W*$/.test(object);
  return pointsBack ? lead.replace(/\bnot\b/, "") : object;
}

/** Only a list that closes an order, or the one file of a later step: any other file may be there to be read. */
function targetsOf(order: string): string[] {
  return stepsOf(order).flatMap((step, index) => {
    const named = filesIn(step);
    const listed = filesIn(LISTED_FILES.exec(step)?.[1] ?? "");
    const isEach = listed.length === named.length || (index > 0 && named.length === 1);
    return isEach && EDITING.test(step) ? named : [];
  });
}
