import { explain } from "../core/errors.js";
import type { Log } from "../core/log.js";
import type { Model } from "../core/model.js";
import type { Ask } from "../core/tool.js";
import type { Permissions } from "../policy/types.js";
import type { App, TypedOptions } from "./app-types.js";
import type { Expansion } from "./extensions.js";

/** The request that typed text stands for, or nothing if the user stops it. The model is told of the MCP resources that it names. */
export async function expandTyped(
  typed: string,
  app: App,
  permissions: Permissions,
  options: TypedOptions,
): Promise<Expansion | undefined> {
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  async function approve(ask: Ask): Promise<string | undefined> {
    const answer = await options.approve?.(ask);
    if (options.approve && answer === undefined) stop.abort();
    return answer;
  }
  const run = async (command: string): Promise<string> =>
    (await import("./inline-commands.js")).runInline(command, app, permissions, { approve, signal });
  try {
    const [head = "", name] = /^\s*\/(\S+)/.exec(typed) ?? [];
    const command = name === undefined ? undefined : await app.extensions.command(name, signal);
    const means = { run, shell: app.workspace.shell, signal };
    const request = (await command?.expand(typed.slice(head.length), means)) ?? { text: typed };
    const resources = await app.extensions.resourcesIn(request.text, app.model, signal);
    for (const { content } of resources) app.session.tell(content);
    const images = [request, ...resources].flatMap((part) => part.images ?? []);
    return { ...request, images: app.model.traits?.vision === false ? [] : images };
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}

/** Opens each model that a command names, once. One that is not there leaves the request to the session's. */
export function commandModels(
  open: (name: string) => Promise<Model>,
  notify: (text: string) => void,
): (log: Log, signal: AbortSignal) => Promise<Model | undefined> {
  const opened = new Map<string, Model>();
  return async (log, signal) => {
    // It is in the log, so that it holds through an approval, even one that another process answers.
    const latest = log.entries.findLast(
      (entry) => entry.type === "request" || (entry.type === "outcome" && entry.status !== "suspended"),
    );
    const name = latest?.type === "request" ? latest.metadata?.commandModel : undefined;
    if (typeof name !== "string") return undefined;
    try {
      const model = opened.get(name) ?? (await open(name));
      opened.set(name, model);
      await model.prepare?.(signal);
      return model;
    } catch (error) {
      signal.throwIfAborted();
      notify(`The command's model cannot be used, so the main one is. ${explain(error)}`);
      return undefined;
    }
  };
}
