import { basename, join, sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { App, AppOptions } from "../app/app-types.js";
import { messageOf } from "../core/errors.js";
import { formatBytes } from "../core/text.js";
import { EXIT } from "../present/exit-codes.js";
import type { Host } from "../settings/host.js";
import { settingOf } from "../settings/settings.js";
import { createCompletions } from "./completion.js";
import type { Controller } from "./controller.js";
import { confirm } from "./dialogs.js";
import { abbreviate, clip, MARGIN, percent, safeLine } from "./display/layout.js";
import { bold, dim } from "./display/style.js";
import { createField } from "./field.js";
import { appendHistory, LONGEST_REMEMBERED, readHistory } from "./history.js";
import { handleKey } from "./keys.js";
import { takeTerminal } from "./terminal.js";
import { createUi, type IdleView, type Ui } from "./ui.js";

const CTRL_C = "\x03";
const ESCAPE = "\x1b";
const LEAVING_WORDS = /^(quit|\/?exit)$/i;

/** Opens the app with `openApp`, runs the interface until the user leaves, and resolves to the exit code. */
export async function startInterface(options: AppOptions, firstRequest?: string): Promise<number> {
  const { host } = options;
  const historyFile = join(host.dataFolder, "history.ndjson");
  const history: string[] = [];
  /** Sent before the app had opened. */
  const early = firstRequest?.trim() ? [firstRequest.trim()] : [];
  const leaving = new AbortController();
  const left = new Promise((resolve) => leaving.signal.addEventListener("abort", resolve));
  let exitCode = 0;
  let controller: Controller | undefined;
  let app: App | undefined;
  let mayLeave = false;
  let mayRewind = false;
  let becomeReady = (_controller: Controller): void => {};
  const ready = new Promise<Controller>((resolve) => {
    becomeReady = resolve;
  });

  function leave(code: number): void {
    if (!leaving.signal.aborted) exitCode = code;
    leaving.abort();
  }

  function keepingHistory(action: () => void): void {
    try {
      action();
    } catch (error) {
      ui.say(`Earlier requests are not being kept: ${messageOf(error)}`);
    }
  }

  function onSubmit(text: string): void {
    if (LEAVING_WORDS.test(text)) leave(0);
    if (!text || leaving.signal.aborted) return;
    if (text.length <= LONGEST_REMEMBERED) {
      history.push(text);
      idleView.draft.remember(text);
      keepingHistory(() => appendHistory(historyFile, text));
    }
    if (controller) controller.submit(text);
    else early.push(text);
  }

  function onKey(data: string): void {
    const isRepeat = data === ESCAPE ? mayRewind : mayLeave;
    mayRewind = data === ESCAPE && !isRepeat && !ui.dialog && !idleView.draft.text && controller?.isBusy === false;
    mayLeave = data === CTRL_C && !ui.dialog && !idleView.draft.text;
    handleKey(data, { ui, terminal, controller, ready, env: host.env, history, isRepeat, leave }).catch(
      (error: unknown) => (controller ? controller.report(error) : ui.say(messageOf(error))),
    );
  }

  const ui = createUi(() => idleView);
  const idleView: IdleView = {
    draft: createField(ui.screen, { onSubmit, completions: createCompletions(ready) }),
    placeholder() {
      if (mayLeave) return "ctrl-c again leaves";
      if (mayRewind) return "esc again goes back to an earlier request";
      if (controller?.isBusy) return "Type to steer · ctrl-q queues · esc interrupts";
      return ui.screen.width < 60 ? "Ask, or /help" : "Ask for anything · @ attaches a file · / for commands";
    },
    liveRows: () => [
      ...(controller?.transcript.liveRows() ?? []),
      ...(controller?.beside() ?? []).map((text) => dim(`${MARGIN}… ${safeLine(text)}`)),
      ...(controller?.queue ?? early).map((text) => dim(`${MARGIN}↳ queued: ${safeLine(text)}`)),
      ...(controller?.queue.length ? [dim(`${MARGIN}  alt-↑ takes the last back`)] : []),
    ],
    status: () => controller?.status() ?? dim(MARGIN + safeLine(options.settings.model ?? "Looking for a model")),
  };
  const folder = `${host.cwd}${sep}`.startsWith(host.home + sep) ? `~${host.cwd.slice(host.home.length)}` : host.cwd;
  ui.section([clip(`${MARGIN}${bold("cinch")} ${dim(safeLine(folder))}`, ui.screen.width)]);
  const terminal = takeTerminal(ui.screen, { key: onKey, lost: () => leave(EXIT.cancelled) });
  options.signal?.addEventListener("abort", () => leave(EXIT.cancelled));
  keepingHistory(() => history.push(...readHistory(historyFile)));
  for (const text of history.slice(-100)) idleView.draft.remember(text);

  function ring(reason: string): void {
    if (settingOf(options.settings, "bell")) terminal.ring(`${reason} in ${basename(host.cwd)}`);
  }

  try {
    const { createController } = await ui.busy("Starting", async () => {
      // Loading blocks the process, so what has been typed already is shown first. The second turn reads it.
      await nextTurn();
      await nextTurn();
      ui.screen.paint();
      const { openApp } = await import("../app/app.js");
      app = await openApp({ ...options, host: hostOn(ui, host, leaving.signal), signal: leaving.signal });
      await nextTurn();
      return import("./controller.js");
    });
    controller = createController(app as App, ui, { ring, lend: terminal.lend, leave: () => leave(0) });
    becomeReady(controller);
    // The sandbox proves itself now, so that what it leaves open is told before any request.
    if (app?.workspace.mode !== "danger-full-access") app?.workspace.confinement().catch(() => {});
    // Keys that waited for the app, such as the one that turns previews on, act before any request.
    await ready;
    for (const text of early.splice(0)) controller.submit(text);
    if (idleView.draft.text) controller.warm();
    await left;
    await controller.close();
  } catch (error) {
    if (!leaving.signal.aborted) throw error;
  } finally {
    terminal.release();
    await app?.close();
  }
  return exitCode;
}

/** The same host, speaking through the interface. */
function hostOn(ui: Ui, host: Host, signal: AbortSignal): Host {
  return {
    ...host,
    notify: ui.say,
    confirm: (question) => confirm(ui, question, signal),
    progress(label, unit) {
      const amount = unit === "bytes" ? formatBytes : abbreviate;
      ui.activity(safeLine(label));
      return {
        update: (done, total) =>
          ui.activity(safeLine(label), total ? `${percent(done, total)} of ${amount(total)}` : amount(done)),
        end: () => ui.activity("Working"),
      };
    },
  };
}
