import { dirname } from "node:path";
import { conversation } from "../../core/conversation.js";
import { perRequest } from "../../core/log.js";
import type { Choices } from "../../core/model.js";
import type { Run } from "../../core/run.js";
import { requestWork, sessionWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { type Openings, withinOpenings } from "../../tools/choices.js";
import { fingerprint } from "../../tools/files/fingerprint.js";
import { mentionedPaths } from "../../tools/files/named-paths.js";
import { shownPath } from "../../tools/files/paths.js";
import { NAMED_FILES } from "../grounding.js";
import { evidence } from "../slips/evidence.js";
import { asksAboutProject, asksForChange, asksForCommand, isQuestion } from "../slips/wording.js";

/** The text of each file that the model has seen as it is now, and can write out again in one reply. */
export type ShortFiles = ReadonlyMap<string, string>;

const SHORT_FILE_BYTES = 600;
/** A grammar of more paths than this slows every token. */
const MOST_PATHS = 200;
const MOST_RECENT = 12;
const TRIES_BEFORE_AN_ANSWER = 2;

interface Recent {
  calls: Set<string>;
  /** The tool of the latest call, if that call had been made before. */
  repeated: string | undefined;
  /** What the latest result changed. */
  changed: string[];
}

const recent = perRequest<Recent>({
  initial: () => ({ calls: new Set(), repeated: undefined, changed: [] }),
  apply(state, entry) {
    if (entry.type === "result") state.changed = entry.changed ?? [];
    if (entry.type === "note") state.changed = [];
    if (entry.type !== "reply") return;
    state.repeated = undefined;
    for (const { id, ...call } of entry.message.calls) {
      if (state.calls.has(JSON.stringify(call))) state.repeated = call.name;
      state.calls.add(JSON.stringify(call));
    }
  },
});

export async function shortFiles({ log }: Run, workspace: Workspace): Promise<ShortFiles> {
  const files = new Map<string, string>();
  for (const [path, seen] of [...log.read(sessionWork).seen].slice(-MOST_RECENT)) {
    const bytes = await workspace.read(path, { start: 0, length: SHORT_FILE_BYTES }).catch(() => undefined);
    if (bytes && fingerprint(bytes) === seen) files.set(shownPath(workspace, path), new TextDecoder().decode(bytes));
  }
  return files;
}

export async function choicesNow(
  run: Run,
  workspace: Workspace,
  short: ShortFiles,
  isPlanning: boolean,
): Promise<Choices> {
  const { log } = run;
  const { request: { text: request = "" } = {}, notes } = log.read(requestWork);
  const { mayHaveChanged, results } = log.read(evidence);
  const { repeated, changed } = log.read(recent);
  const onlyReads = isPlanning || isQuestion(request);
  const isShown = notes.has(NAMED_FILES);
  const openings = await openingsFor(run, workspace, request, short);
  const without = (paths: string[] | undefined, left: string[]) => paths?.filter((path) => !left.includes(path));
  if (onlyReads) Object.assign(openings, { toEdit: [], toRewrite: [], toWrite: [] });
  else openings.onlyCommands = results === 0 && asksForCommand(request);
  if (isShown && results === 0) openings.toRead = without(openings.toRead, [...short.keys()]);
  // Straight after writing a file, a small model tends to write it again, and worse.
  for (const kind of ["toEdit", "toRewrite", "toWrite"] as const) {
    const paths = without(
      openings[kind],
      changed.filter((path) => short.has(path)),
    );
    if (paths) openings[kind] = paths;
  }

  const tools = withinOpenings(log.read(conversation).prompt.tools, openings).filter(({ name }) => name !== repeated);
  const owesChange = !onlyReads && asksForChange(request) && !mayHaveChanged && results < TRIES_BEFORE_AN_ANSWER;
  const owesLook = results === 0 && !isShown && asksAboutProject(request);
  return { tools, mayAnswer: tools.length === 0 || !(owesChange || owesLook || openings.onlyCommands) };
}

async function openingsFor(
  { log, signal }: Run,
  workspace: Workspace,
  request: string,
  short: ShortFiles,
): Promise<Openings> {
  const named = mentionedPaths(request)
    .slice(0, MOST_RECENT)
    .map(({ path }) => path);
  const infos = await Promise.all(named.map((path) => workspace.stat(path).catch(() => undefined)));
  const seen = [...log.read(sessionWork).seen.keys()].slice(-MOST_RECENT).map((path) => shownPath(workspace, path));
  const project = await workspace.find({ limit: MOST_PATHS, signal }).catch(() => undefined);
  const isElsewhere = (path: string): boolean =>
    [...seen, ...(project?.items ?? [])].some((file) => file.endsWith(`/${path}`));
  const existing = named.filter((_, index) => infos[index]?.kind === "file");
  const toMake = named.filter((path, index) => !infos[index] && !path.endsWith("/") && !isElsewhere(path));
  const files = project && !project.more ? unique([...existing, ...seen, ...project.items]) : undefined;
  const isFree = toMake.length === 0 && (short.size === 0 || /\bnew file|\bcreate\b|\btests?\b/i.test(request));
  return {
    toRead: files && unique([...files, ...files.map(dirname), "."]),
    toEdit: unique([...existing, ...seen]),
    toRewrite: [...short.keys()],
    toWrite: isFree ? undefined : unique([...toMake, ...short.keys()]),
  };
}

function unique(paths: string[]): string[] {
  return [...new Set(paths)];
}
