import { meterCalls, meterModel } from "../budget/layers.js";
import { type OpenProject, openProject, type Project } from "../code/finding/project.js";
import { askId, calls, openCalls } from "../core/calls.js";
import { conversation, nextRequest } from "../core/conversation.js";
import { CinchError } from "../core/errors.js";
import { type Model, withStream } from "../core/model.js";
import { askModel, awaitReply } from "../core/reply.js";
import { type Action, type CallContext, type Run, type Step, stack } from "../core/run.js";
import { seenFiles } from "../core/seen.js";
import { contextTokens, outputLimit } from "../core/tokens.js";
import { within } from "../core/within.js";
import { requestWork } from "../core/work.js";
import { checkChanges } from "../dispatch/check-changes.js";
import { checkpoint } from "../dispatch/checkpoint.js";
import { escalateWhenBlocked } from "../dispatch/escalation.js";
import { showFailingCode } from "../dispatch/failing-code.js";
import { afterTool, allowsReading, beforeTool, guard, type Hooks } from "../dispatch/hooks.js";
import { nameAsks } from "../dispatch/name-asks.js";
import { enforcePolicy } from "../dispatch/policy.js";
import { redirectInventedPaths } from "../dispatch/real-paths.js";
import { shortenRepeatedOutput } from "../dispatch/repeated-output.js";
import { forgiveRepeatedCd, shellOf } from "../dispatch/shell-state.js";
import { createToolbox, runTool } from "../dispatch/toolbox.js";
import { truncateOutput } from "../dispatch/truncate.js";
import { languageExtension } from "../extensions/lsp/extension.js";
import { withToolMode } from "../models/constrained.js";
import { profileOf } from "../models/profiles.js";
import { withRecovery } from "../models/recover.js";
import { withRetry } from "../models/retry.js";
import { composePrompt } from "../prompt/compose.js";
import { answerAside } from "../steps/aside.js";
import { narrowChoices } from "../steps/choices.js";
import { compactNow, keepWithinWindow } from "../steps/compaction.js";
import { noteFolderInstructions } from "../steps/folder-instructions.js";
import { gate } from "../steps/gate.js";
import { ground } from "../steps/grounding.js";
import { noteInstructions } from "../steps/instructions.js";
import { tellOfEndedJobs } from "../steps/job-news.js";
import { fitOutputSchema } from "../steps/output-schema.js";
import { readAhead } from "../steps/read-ahead.js";
import { rewritePassages } from "../steps/rewrite.js";
import { correctSlips, doubtSuccess } from "../steps/slips.js";
import { stopStalls } from "../steps/stall.js";
import { steer } from "../steps/steering.js";
import { checkFirst, retryFromClean, triesOf } from "../steps/tries.js";
import { isOffered, readsFiles, runsCommands } from "../tools/coding.js";
import { spellings } from "../tools/spellings.js";
import { meanwhile, prepareCommands, prepareGrounding } from "./head-start.js";
import { unlessPlanning } from "./plan-mode.js";
import { optionsOf } from "./registry.js";
import { type Assemble, lineage, type Scope } from "./scope.js";
import { taskTool } from "./task.js";
import { requestKey, trackedWorkspace } from "./tracking.js";

/** The composition root: the only place that orders layers. In each list the first is the outermost. */
export const assemble: Assemble = async (scope, base, signal) => {
  const { options, log, meter, workspace, permissions, checkpoints, report } = scope;
  const ancestry = lineage(scope).map((owner) => owner.options);
  // An ancestor's guardrails and hooks bind its sub-agents, or delegating would be a way round them.
  const guardrails = ancestry.flatMap((owner) => owner.guardrails ?? []);
  const hooks = [...new Set(ancestry.flatMap((owner) => owner.hooks ?? []))];
  const { toolMode = "auto", recovery = true } = options;

  const project: OpenProject = (...rest) => openProject(workspace, (path) => allowsReading(guardrails, path), ...rest);
  let readEarly: Project | undefined;
  await meanwhile(Promise.resolve(withRetry(base).prepare?.(signal)), async () => {
    // The command's tools depend on the model and are not known yet, but only an agent that changes files has undo.
    if (!(options.tools?.some(runsCommands) ?? checkpoints)) return;
    // A check that runs first may change the files.
    if (options.grounding !== false && !options.completion) readEarly = project(signal);
    await Promise.all([prepareCommands(scope), readEarly && prepareGrounding(scope, readEarly)]);
  });
  const team = (options.team ?? []).map(optionsOf);
  // An MCP server may be slow to start, and cancelling must not wait for it.
  const own = (await within(scope.tools(base), { signal })) ?? [];
  signal.throwIfAborted();
  const root = lineage(scope)[0] ?? scope;
  const { languageServers } = root.options;
  const lsp = languageServers
    ? languageExtension(languageServers === true ? {} : languageServers, root.workspace, { model: base, log, signal })
    : undefined;
  // A sub-agent that was given its own tools gets no others.
  const added = (scope === root || !options.tools) && lsp ? lsp.tools : [];
  const tools = [...own, ...added, ...(team.length > 0 ? [taskTool(team, scope, base, assemble)] : [])];
  const toolbox = await createToolbox(
    tools,
    (tool) => isOffered(tool, base),
    workspace,
    () => shellOf(log, permissions),
  );
  const grounding = options.grounding ?? tools.some(readsFiles);

  const hooked = (model: Model): Model => stack([...hooks.map(aroundModel), withRetry], model);
  const metered = (model: Model): Model => hooked(meterModel(model, meter, report));
  const forgiving = (inner: Model): Model =>
    stack<Model>(
      [recovery && ((next) => withRecovery(next, toolbox.accepted, spellings)), (next) => withToolMode(next, toolMode)],
      inner,
    );
  const model = forgiving(metered(base));

  // A guardrail or a hook may refuse a call, or change it.
  const isWatched = guardrails.length > 0 || hooks.some((own) => own.beforeTool || own.aroundModel);
  const ahead = isWatched ? undefined : readAhead(permissions, (run, action) => callContext(scope, run, action));
  const dispatch = stack(
    [
      recovery && redirectInventedPaths(toolbox),
      recovery && forgiveRepeatedCd(toolbox),
      recovery && profileOf(base).fewTools && shortenRepeatedOutput,
      guard(guardrails),
      ...hooks.map((own) => own.beforeTool && beforeTool(own, toolbox, guardrails)),
      nameAsks,
      enforcePolicy(permissions),
      meterCalls(meter, report),
      grounding && showFailingCode(base, project),
      truncateOutput(),
      escalateWhenBlocked(permissions),
      checkpoints && checkpoint(checkpoints, () => requestKey(scope)),
      lsp?.dispatch,
      checkChanges(),
      // Inside the checkpoint, so that undo covers what a hook such as a formatter writes.
      ...hooks.map((own) => own.afterTool && afterTool(own)),
      ahead?.dispatch,
    ],
    runTool,
  );

  const summarizer = options.compaction?.model;
  const compaction = { ...options.compaction, model: summarizer && metered(summarizer) };
  const { completion, instructions } = options;
  const instructionsAt = typeof instructions === "function" ? instructions.at : undefined;
  const checking = { workspace: trackedWorkspace(scope), openProject: grounding ? project : undefined };
  // A sub-agent's changes are recorded with its parent's, and cannot be taken back alone.
  const takeBack = checkpoints && !scope.parent ? () => checkpoints.takeBack(requestKey(scope)) : undefined;
  const tries = recovery && triesOf(base, { ...checking, completion, takeBack, toolMode });
  const step = stack<Step>(
    [
      tries && unlessPlanning(permissions, checkFirst(tries)),
      grounding && ground(workspace, (...rest) => readEarly ?? project(...rest)),
      steer,
      tellOfEndedJobs(workspace),
      fitOutputSchema(scope.answer),
      recovery && doubtSuccess(permissions),
      completion &&
        unlessPlanning(
          permissions,
          tries ? retryFromClean(tries) : gate(completion, checking.workspace, checking.openProject),
        ),
      lsp?.step,
      recovery && stopStalls(),
      recovery && correctSlips(permissions),
      instructionsAt && noteFolderInstructions((path) => instructionsAt(workspace, path)),
      keepWithinWindow(compaction, workspace),
      recovery && narrowChoices(workspace, permissions, project),
      rewritePassages(project, toolMode),
      ahead?.step,
      tools.some(runsCommands) && ((next) => (run) => meanwhile(next(run), () => prepareCommands(scope))),
    ],
    askModel,
  );

  const system = log.read(requestWork).request?.system ?? options.soul;
  const prompt = {
    type: "prompt" as const,
    ...composePrompt({ model: base, tools: toolbox.offered, system, shell: workspace.shell, grounding }),
  };
  if (JSON.stringify(prompt) !== JSON.stringify(log.read(conversation).prompt)) log.append(prompt);
  noteInstructions(
    log,
    typeof instructions === "function" ? instructions(workspace) : instructions,
    base.contextWindow,
  );

  const run: Run = {
    log,
    model,
    tools: toolbox,
    signal,
    dispatch: (action) => dispatch(action, callContext(scope, run, action)),
  };
  return {
    run,
    step,
    aside: (question) => answerAside({ log, model: forgiving(hooked(base)), signal }, question),
    async compact(focus) {
      if (openCalls(log).length > 0) throw new CinchError("usage", "Answer the open question before compacting.");
      await compactNow(run, compaction, workspace, {
        ceiling: contextTokens(log),
        leastSaving: 1,
        thorough: true,
        focus,
      });
    },
    async warm() {
      if (!base.traits?.local || openCalls(log).length > 0) return;
      const { messages, ...request } = nextRequest(log);
      const opening = messages.at(-1)?.role === "user" ? [] : [{ role: "user" as const, text: "." }];
      await awaitReply(
        withToolMode(base, toolMode).stream({ ...request, messages: [...messages, ...opening], warmUp: true }, signal),
      );
    },
  };
};

function aroundModel({ aroundModel: around }: Hooks): ((next: Model) => Model) | undefined {
  return (
    around &&
    ((next) => withStream(next, (request, signal) => around(request, (changed) => next.stream(changed, signal))))
  );
}

function callContext({ log, workspace }: Scope, { model, signal }: Run, { call }: Action): CallContext {
  return {
    log,
    workspace,
    signal,
    callId: call.id,
    outputLimit: outputLimit(model.contextWindow),
    progress: (text) => log.emit({ type: "progress", callId: call.id, text }),
    answerTo: (id) => log.read(calls).answers.get(askId(call.id, id)),
    seen: (path) => log.read(seenFiles).files.get(path)?.fingerprint,
  };
}
