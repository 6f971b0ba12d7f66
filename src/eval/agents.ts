import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SessionEvent } from "../agent/types.js";
import { openApp } from "../app/app.js";
import { confined } from "../app/confined.js";
import { isModelLost } from "../app/model-lost.js";
import { checkpointsOf } from "../app/state.js";
import { CinchError, explain } from "../core/errors.js";
import { type Model, withStream } from "../core/model.js";
import type { Outcome } from "../core/outcome.js";
import { oneLine } from "../core/text.js";
import { countingCacheUse } from "./cache-use.js";
import type { Bench } from "./check.js";
import type { Attempt } from "./results.js";
import { withScratch } from "./scratch.js";
import type { EvalTask } from "./task.js";

/** Works on a task in the bench's folder, and leaves its records in `records`. */
export type TaskRunner = (bench: Bench, task: EvalTask, records: string) => Promise<Attempt>;

/** The model, with each reply written down as the server sent it, before any repair. */
function recorded(model: Model, file: string): Model {
  let replies = 0;
  return withStream(model, async function* (request, signal) {
    appendFileSync(file, `\n--- reply ${++replies}\n`);
    for await (const event of model.stream(request, signal)) {
      if (event.type === "delta") appendFileSync(file, event.text);
      if (event.type === "reply") {
        for (const call of event.reply.message.calls) appendFileSync(file, `\n[call] ${JSON.stringify(call)}`);
      }
      yield event;
    }
  });
}

function countSlips(events: SessionEvent[]): Pick<Attempt, "repairs" | "slips"> {
  const repairs = new Map<string, number>();
  const slips = new Map<string, number>();
  for (const event of events) {
    if (event.type !== "reply") continue;
    for (const kind of event.repairs ?? []) repairs.set(kind, (repairs.get(kind) ?? 0) + 1);
    if (event.slip) slips.set(event.slip.kind, (slips.get(event.slip.kind) ?? 0) + 1);
  }
  return { repairs: Object.fromEntries(repairs), slips: Object.fromEntries(slips) };
}

function endingOf(outcome: Outcome): Pick<Attempt, "status" | "detail" | "answer"> {
  const { status } = outcome;
  if (status === "done") return { status, answer: outcome.text };
  if (status === "incomplete") return { status, detail: outcome.limit, answer: "" };
  return { status, detail: status === "failed" ? explain(outcome.error) : undefined, answer: "" };
}

export function cinchRunner(model: Model): TaskRunner {
  return ({ host, settings, signal }, task, records) =>
    withScratch(async (dataFolder) => {
      const cache = { tokens: 0, cached: 0, estimated: 0 };
      const app = await openApp({
        host,
        settings: { ...settings, verify: task.verify, alwaysVerify: true, approval: "never" },
        trusted: false,
        model: recorded(countingCacheUse(model, cache), join(records, "raw.txt")),
        checkpoints: checkpointsOf({ ...host, dataFolder }),
        signal,
      });
      try {
        const outcome = await app.session.send(task.prompt, { signal });
        const events = app.session.history();
        writeFileSync(join(records, "events.jsonl"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
        if (isModelLost(outcome)) throw outcome.error;
        const { turns, usage } = outcome;
        return { ...endingOf(outcome), ...countSlips(events), turns, usage, cache, session: app.session.id };
      } finally {
        await app.close();
      }
    });
}

/** The shell's exit codes. */
const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;

/** Another agent. It is confined like Cinch's own commands, but has the network, to reach its model. */
export function commandRunner(command: string): TaskRunner {
  return ({ host, settings, signal }, task, records) =>
    withScratch(async (outbox) => {
      const answerFile = join(outbox, "answer");
      writeFileSync(answerFile, "");
      const env = { ...host.env, CINCH_PROMPT: task.prompt, CINCH_VERIFY: task.verify, CINCH_ANSWER_FILE: answerFile };
      const rights = { ...settings, network: true, writableRoots: [...(settings.writableRoots ?? []), outbox] };
      return confined({ ...host, env }, rights, async (workspace): Promise<Attempt> => {
        // Only standard output is the answer: progress that quotes a file must not pass a look-up.
        const { status, exitCode, output } = await workspace.exec(`(${command}\n) > "$CINCH_ANSWER_FILE"`, {
          timeoutMs: settings.maxTime && settings.maxTime * 1000,
          signal,
        });
        const answer = new TextDecoder().decode(await workspace.read(answerFile, { start: 0, length: 2 ** 20 }));
        writeFileSync(join(records, "raw.txt"), `${output}${answer}`);
        if (status === "timed-out") return { status: "incomplete", detail: "maxWallMs", answer: "" };
        if (exitCode === NOT_EXECUTABLE || exitCode === NOT_FOUND) {
          throw new CinchError("usage", `The --agent command could not be run: ${oneLine(output.slice(-300), 300)}`, {
            fix: "It runs in each task's own folder, so name a program on the PATH, or by its full path.",
          });
        }
        return exitCode === 0
          ? { status: "done", answer }
          : { status: "failed", detail: `exit code ${exitCode}`, answer: "" };
      });
    });
}
