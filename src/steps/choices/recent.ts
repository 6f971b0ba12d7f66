import type { EntryOf } from "../../core/entries.js";
import { perRequest } from "../../core/log.js";
import { MORE_LINES } from "../../tools/files/reading.js";
import { NO_DRAFT, NO_PASSAGE } from "../drafts/change.js";
import { NAMED_FILES } from "../grounding.js";

const NO_SUCH_PROGRAM = /command not found|No module named pytest|Missing script/;

/** What has just happened in this request, as far as it bears on the next choice. */
interface Recent {
  calls: Set<string>;
  /** The tool of the latest call, if that call had been made before. */
  repeated: string | undefined;
  /** What the latest results changed, until a note asks for more. */
  changed: string[];
  shown: string[];
  /** The request came with whole files, or with every line that a search found. */
  isAllShown: boolean;
  /** How many replies have had an edit carried out. */
  edits: number;
  /** For each command, how many edits came before its latest run. */
  runs: Map<string, number>;
  /** A command failed for want of a program, which says nothing about the code. */
  cannotRun: boolean;
  /** What the latest check or command printed, if it failed. */
  failure: string | undefined;
  /** Until a check gives the model something new to go on. */
  draftFailed: boolean;
  lacksPassage: boolean;
  callFailed: boolean;
  started: Set<string>;
  /** A call was turned down before it ran, so the user may not want it. */
  wasRefused: boolean;
}

export const recent = perRequest<Recent>({
  initial: () => ({
    calls: new Set(),
    repeated: undefined,
    changed: [],
    shown: [],
    isAllShown: false,
    edits: 0,
    runs: new Map(),
    cannotRun: false,
    failure: undefined,
    draftFailed: false,
    lacksPassage: false,
    callFailed: false,
    started: new Set(),
    wasRefused: false,
  }),
  apply(state, entry) {
    if (entry.type === "note") {
      state.changed = [];
      if (entry.source !== NAMED_FILES) return;
      state.shown = Object.keys(entry.seen ?? {});
      state.isAllShown = !entry.text.includes(MORE_LINES);
    } else if (entry.type === "check") {
      state.draftFailed = false;
      state.failure = entry.passed ? undefined : entry.output;
    } else if (entry.type === "started") state.started.add(entry.callId);
    else if (entry.type === "result") addResult(state, entry);
    else if (entry.type === "reply") {
      state.draftFailed ||= entry.slip?.kind === NO_DRAFT;
      state.lacksPassage ||= entry.slip?.kind === NO_PASSAGE;
      state.changed = [];
      state.repeated = undefined;
      for (const { id, ...call } of entry.message.calls) {
        if (state.calls.has(JSON.stringify(call))) state.repeated = call.name;
        state.calls.add(JSON.stringify(call));
      }
    }
  },
});

function addResult(state: Recent, { callId, isError = false, changed = [], view, content }: EntryOf<"result">): void {
  state.callFailed ||= isError;
  state.wasRefused ||= isError && !state.started.has(callId);
  if (view?.kind === "diff" && changed.length > 0 && state.changed.length === 0) state.edits++;
  state.changed.push(...changed);
  if (view?.kind !== "terminal") return;
  state.runs.set(view.command, state.edits);
  state.cannotRun ||= isError && NO_SUCH_PROGRAM.test(content);
  state.failure = isError && !NO_SUCH_PROGRAM.test(content) ? content : undefined;
}
