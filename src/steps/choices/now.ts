import { dirname } from "node:path";
import { conversation } from "../../core/conversation.js";
import type { Log } from "../../core/log.js";
import type { Choices } from "../../core/model.js";
import { requestWork } from "../../core/work.js";
import { type Openings, withinOpenings } from "../../tools/choices.js";
import { NAMED_FILES } from "../grounding.js";
import { evidence } from "../slips/evidence.js";
import {
  asksAboutProject,
  asksForChange,
  asksForCommand,
  asksForNewFile,
  asksForWork,
  asksWhere,
  isQuestion,
  textToReplace,
} from "../slips/requests.js";
import { recent, type Situation } from "./situation.js";

const TRIES_BEFORE_AN_ANSWER = 3;

export function choicesNow(log: Log, situation: Situation, isPlanning: boolean): Choices {
  const { request, target } = situation;
  const { didChange, triedToWrite, results } = log.read(evidence);
  const onlyReads = isPlanning || isQuestion(request);
  const isShown = log.read(requestWork).notes.has(NAMED_FILES);
  const unread = isShown && results === 0 ? situation.all?.filter((path) => !situation.short.has(path)) : situation.all;
  const openings: Openings = {
    // Asked where something is, it would open one file at random and name that.
    toRead:
      results === 0 && !isShown && asksWhere(request)
        ? []
        : unread && [...new Set([...unread, ...unread.map(dirname), "."])],
    ...(onlyReads ? { toEdit: [], toRewrite: [], toWrite: [] } : openingsToChange(log, situation)),
  };
  const { repeated } = log.read(recent);
  const tools = withinOpenings(log.read(conversation).prompt.tools, openings).filter(({ name }) => name !== repeated);

  const lacksChange =
    (triedToWrite || asksForChange(request)) && (!didChange || (target !== undefined && asksForNewFile(request)));
  const owesChange = !onlyReads && lacksChange && results < TRIES_BEFORE_AN_ANSWER;
  const owesTry = results === 0 && (onlyReads ? !isShown && asksAboutProject(request) : asksForWork(request));
  return { tools, mayAnswer: tools.length === 0 || !(owesChange || owesTry || openings.onlyCommands) };
}

function openingsToChange(log: Log, { request, known, short, absent, target }: Situation): Openings {
  const { results } = log.read(evidence);
  const { changed, rewriteFailed } = log.read(recent);
  // Straight after writing a file, a small model tends to write it again, and worse.
  const isOpen = (path: string): boolean => !(changed.includes(path) && short.has(path));
  const toRewrite = rewriteFailed ? [] : [...short.keys()].filter(isOpen);
  const onlyCommands = results === 0 && asksForCommand(request);
  const namesNoFile = absent.length === 0 && (short.size === 0 || asksForNewFile(request));
  const wanted = results === 0 ? textToReplace(request) : undefined;
  const holders = wanted ? [...short].filter(([, text]) => standsAlone(wanted, text)).map(([path]) => path) : [];
  // Otherwise it writes over the file that it was shown, in place of the one that it was asked for.
  if (results === 0 && target && asksForNewFile(request) && !textToReplace(request))
    return {
      toEdit: [],
      toRewrite: [],
      toWrite: absent,
      onlyCommands,
      writesJson: absent.every((path) => path.endsWith(".json")),
    };
  return {
    toEdit: known.filter(isOpen),
    toRewrite,
    toWrite: namesNoFile ? undefined : [...absent, ...toRewrite],
    onlyCommands,
    toReplace: wanted && holders.length > 0 ? { text: wanted, paths: holders } : undefined,
  };
}

/** It occurs, and never as a part of a longer word. */
function standsAlone(wanted: string, text: string): boolean {
  const [first = "", ...rest] = text.split(wanted);
  const joinsBefore = /^\w/.test(wanted) && [first, ...rest.slice(0, -1)].some((part) => /\w$/.test(part));
  const joinsAfter = /\w$/.test(wanted) && rest.some((part) => /^\w/.test(part));
  return rest.length > 0 && !joinsBefore && !joinsAfter;
}
