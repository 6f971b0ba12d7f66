import { readCalls, startsWithMarker, type WrittenCall } from "./dialects.js";
import { matchAt } from "./literal.js";
import { lineBefore, type Place, scanProse, textBefore } from "./prose.js";

export interface KnownTools {
  names: readonly string[];
  /** Whether a call by this name would reach a tool. */
  has(name: string): boolean;
}

export interface Findings {
  /** The text without its calls. */
  prose: string;
  calls: WrittenCall[];
  /** The calls that nothing follows. They are the last of `calls`. */
  trailing: WrittenCall[];
  fault?: "unreadable" | "invented_result";
}

/** Each failed reading may run to the end of the text, so their number is bounded. */
const MAX_MISREADINGS = 16;
const LAST_CLAUSE = /(?:e\.g\.|[^.!?\n])*\s*$/;
const EXAMPLE_WORDS =
  /\b(?:examples?|e\.g|for instance|syntax|format|looks? like|like (?:this|so)|such as|would|could(?! not)|won't|will not|never)\b/i;
const INTENT_WORDS = /\b(?:let me|let's|I'll|I will(?! not)|I need|I'm going)\b|^\s*\w+ing\b/i;

function introducesExample(before: string): boolean {
  const clause = LAST_CLAUSE.exec(before)?.[0] ?? "";
  return EXAMPLE_WORDS.test(clause) && !INTENT_WORDS.test(clause);
}

const isAtEnd = (text: string, at: number): boolean => matchAt(/\s*$/y, text, at) !== undefined;

/** Takes the calls out of a finished text, leaving those that it only quotes. */
export function findCalls(text: string, place: Place, tools: KnownTools): Findings {
  const findings: Findings = { prose: "", calls: [], trailing: [] };
  let kept = 0;
  let from = 0;
  for (let misreadings = 0; misreadings < MAX_MISREADINGS; ) {
    const { at, found } = scanProse(text, from, place, true);
    if (!found) break;
    const parsed = found === "call" ? readCalls(text, at, tools.names) : undefined;
    const startsLine = (at === kept && kept > 0) || !lineBefore(place, text, at).trim();
    const isExample = introducesExample(textBefore(place, text, at));
    from = parsed?.end ?? at + 1;
    if (parsed && !isExample && standsApart(text, parsed.end, startsLine)) {
      findings.prose += text.slice(kept, at);
      for (const call of parsed.value) findings.calls.push(call);
      if (isAtEnd(text, parsed.end)) findings.trailing = parsed.value;
      kept = parsed.end;
    } else if (!parsed && found !== "thought end" && !isExample && (startsLine || endsSentence(place, text, at))) {
      const fault = found === "result" ? "invented_result" : "unreadable";
      return { ...findings, prose: findings.prose + text.slice(kept, at), fault };
    } else if (!parsed) misreadings++;
  }
  return { ...findings, prose: findings.prose + text.slice(kept) };
}

function endsSentence(place: Place, text: string, at: number): boolean {
  return /[.!:] ?$/.test(lineBefore(place, text, at));
}

/** A call in the middle of a sentence is being talked about. */
function standsApart(text: string, end: number, startsLine: boolean): boolean {
  return matchAt(startsLine ? /[ \t\r]*(?:[\n<[]|$)|[A-Z]/y : /\s*(?:<|$)/y, text, end) !== undefined;
}

/** The calls of a reply that holds nothing else, bare or in one fence. With no marker, the name has to be a tool's. */
export function findUnmarkedCalls(text: string, tools: KnownTools): Findings | undefined {
  const body = text.replace(/^```\w*/, "").trimStart();
  const parsed = readCalls(body, 0, tools.names);
  if (parsed && isAtEnd(body, parsed.end) && parsed.value.every(({ name }) => tools.has(name))) {
    return { prose: "", calls: parsed.value, trailing: parsed.value };
  }
  const attempted = /^\[?\s*\{\s*"name":\s*"([\w.-]+)",\s*"(?:arguments|parameters)"/.exec(body)?.[1];
  const isBroken = !parsed && !startsWithMarker(body, 0) && attempted !== undefined && tools.has(attempted);
  return isBroken ? { prose: "", calls: [], trailing: [], fault: "unreadable" } : undefined;
}
