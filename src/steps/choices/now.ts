import { dirname } from "node:path";
import { conversation } from "../../core/conversation.js";
import type { Choices } from "../../core/model.js";
import type { Run } from "../../core/run.js";
import { requestWork, sessionWork } from "../../core/work.js";
import type { Workspace } from "../../core/workspace.js";
import { type SensiblePaths, withPathChoices } from "../../tools/choices.js";
import { mentionedPaths } from "../../tools/files/named-paths.js";
import { shownPath } from "../../tools/files/paths.js";
import { evidence } from "../slips/evidence.js";
import { asksForChange, isQuestion } from "../slips/wording.js";

/** A grammar of more paths than this slows every token. */
const MOST_PATHS = 200;
const MOST_NAMED = 12;
const TRIES_BEFORE_AN_ANSWER = 2;

export async function choicesNow(run: Run, workspace: Workspace, isPlanning: boolean): Promise<Choices> {
  const { log } = run;
  const request = log.read(requestWork).request?.text ?? "";
  const { mayHaveChanged, results } = log.read(evidence);
  const paths = await sensiblePaths(run, workspace, request);
  const onlyReads = isPlanning || isQuestion(request);
  const tools = withPathChoices(
    log.read(conversation).prompt.tools,
    onlyReads ? { ...paths, toEdit: [], toWrite: [] } : paths,
  );
  const owesChange = !onlyReads && asksForChange(request) && !mayHaveChanged && results < TRIES_BEFORE_AN_ANSWER;
  return { tools, mayAnswer: !owesChange || tools.length === 0 };
}

async function sensiblePaths({ log, signal }: Run, workspace: Workspace, request: string): Promise<SensiblePaths> {
  const named = mentionedPaths(request)
    .slice(0, MOST_NAMED)
    .map(({ path }) => path);
  const infos = await Promise.all(named.map((path) => workspace.stat(path).catch(() => undefined)));
  const seen = [...log.read(sessionWork).seen.keys()].map((path) => shownPath(workspace, path));
  const project = await workspace.find({ limit: MOST_PATHS, signal }).catch(() => undefined);
  const isElsewhere = (path: string): boolean => project?.items.some((file) => file.endsWith(`/${path}`)) ?? false;
  const existing = named.filter((_, index) => infos[index]);
  const toMake = named.filter((path, index) => !infos[index] && !path.endsWith("/") && !isElsewhere(path));
  const unique = (paths: string[]): string[] => [...new Set(paths)];
  const files = project && !project.more ? unique([...existing, ...seen, ...project.items]) : undefined;
  return {
    toRead: files && unique([...files, ...files.map(dirname), "."]),
    toEdit: files,
    toWrite: toMake.length > 0 ? unique([...toMake, ...seen]) : undefined,
  };
}
