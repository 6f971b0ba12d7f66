import type { JsonObject } from "../core/json.js";
import type { Model, ModelRequest, ModelTraits, Reply } from "../core/model.js";
import { warnOfUnknownOptions } from "../core/options.js";
import { estimateMessages, estimateTokens } from "../core/tokens.js";

/** A string is a reply of text alone, and an error is thrown. */
export type ScriptedReply =
  | string
  | Error
  | { text?: string; reasoning?: string; calls?: { name: string; arguments: JsonObject }[]; stop?: Reply["stop"] };

export type Script =
  | readonly ScriptedReply[]
  | ((request: ModelRequest, index: number, signal: AbortSignal) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModelOptions {
  id?: string;
  contextWindow?: number;
  traits?: ModelTraits;
}

export interface ScriptedModel extends Model {
  /** Every request so far, for a test to assert on. */
  readonly requests: readonly ModelRequest[];
}

/** A reply that makes one tool call. */
export function call(name: string, input: JsonObject = {}): ScriptedReply {
  return { calls: [{ name, arguments: input }] };
}

/** A model that plays a script, streaming each reply word by word. Running past a list's end is an error. */
export function scriptedModel(script: Script, options: ScriptedModelOptions = {}): ScriptedModel {
  warnOfUnknownOptions("scriptedModel", options, { id: true, contextWindow: true, traits: true });
  const { id = "scripted", contextWindow = 32_768, traits } = options;
  const requests: ModelRequest[] = [];
  return {
    id,
    contextWindow,
    traits,
    requests,
    // It tells of no call early, so the wish for that is no part of what it was asked.
    async *stream({ earlyCalls: _, ...request }, signal) {
      signal.throwIfAborted();
      const index = request.warmUp ? -1 : requests.push(request) - 1;
      const next = request.warmUp
        ? ""
        : typeof script === "function"
          ? await script(request, index, signal)
          : script[index];
      if (next === undefined) throw new Error(`The script has no reply number ${index + 1}.`);
      if (next instanceof Error) throw next;
      const { text = "", reasoning, calls = [], stop = "end" } = typeof next === "string" ? { text: next } : next;
      for (const [channel, whole] of [
        ["reasoning", reasoning],
        ["text", text],
      ] as const) {
        for (const word of whole?.match(/\s*\S+|\s+/g) ?? []) yield { type: "delta", channel, text: word };
      }
      signal.throwIfAborted();
      const message = {
        role: "assistant" as const,
        text,
        reasoning,
        calls: calls.map((made) => ({ id: "", ...made })),
      };
      const inputTokens =
        estimateTokens(request.system + JSON.stringify(request.tools)) + estimateMessages(request.messages);
      yield {
        type: "reply",
        reply: { message, stop, usage: { inputTokens, outputTokens: estimateMessages([message]) } },
      };
    },
  };
}
