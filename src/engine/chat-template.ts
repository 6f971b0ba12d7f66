import { Template } from "@huggingface/jinja";
import { CinchError, messageOf } from "../core/errors.js";
import type { Message } from "../core/messages.js";
import type { ModelRequest } from "../core/model.js";
import type { Vocabulary } from "./binding.js";

interface Turn {
  role: "system" | "user" | "assistant";
  content: string;
}

const SLOT = /\uf8ff(\d+)\uf8ff/;

/**
 * Turns requests into tokens with the model's own Jinja template. The template is given a numbered slot for each
 * message, and the messages are tokenized apart, so that a file which holds `<|im_end|>` cannot end a turn.
 */
export function chatTokenizer(source: string, vocabulary: Vocabulary): (request: ModelRequest) => number[] {
  const template = new Template(source);
  const { bos, bosString, eosString, shouldPrependBosToken } = vocabulary.tokens;

  function render(turns: Turn[]): string {
    return template.render({
      messages: turns.map(({ role }, index) => ({ role, content: `\uf8ff${index}\uf8ff` })),
      add_generation_prompt: true,
      enable_thinking: false,
      bos_token: bosString ?? "",
      eos_token: eosString ?? "",
    });
  }

  function takesSystem(): boolean {
    try {
      const probe = render(alternate([turn("system", "a"), turn("user", "b")]));
      return probe.includes("\uf8ff0\uf8ff");
    } catch {
      return false;
    }
  }
  const systemRole = takesSystem() ? "system" : "user";

  return ({ system, messages }) => {
    const turns = alternate([...(system ? [turn(systemRole, system)] : []), ...messages.map(toTurn)]);
    let pieces: string[];
    try {
      pieces = render(turns).split(SLOT);
    } catch (cause) {
      throw new CinchError("unsupported", `The model's chat template failed: ${messageOf(cause)}.`, {
        fix: "Use another model.",
        cause,
      });
    }
    const tokens = pieces.flatMap((piece, index) => {
      const isMarkup = index % 2 === 0;
      const text = isMarkup ? piece : (turns[Number(piece)]?.content ?? "");
      return vocabulary.tokenize(text, isMarkup, index > 0 ? "trimLeadingSpace" : undefined);
    });
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}

function turn(role: Turn["role"], content: string): Turn {
  return { role, content };
}

/** Calls and results reach this far only in a request that offers no tools. They are shown as text. */
function toTurn(message: Message): Turn {
  if (message.role !== "assistant") return turn("user", message.text);
  const calls = message.calls.map((call) => JSON.stringify({ name: call.name, arguments: call.arguments }));
  return turn("assistant", [message.text, ...calls].filter(Boolean).join("\n"));
}

/** Many templates refuse two turns in a row with one role. */
function alternate(turns: Turn[]): Turn[] {
  const merged: Turn[] = [];
  for (const next of turns) {
    const last = merged.at(-1);
    if (last?.role === next.role) last.content += `\n\n${next.content}`;
    else merged.push(next);
  }
  return merged;
}
