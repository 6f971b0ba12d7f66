import type { Message, ToolCall } from "../core/messages.js";
import type { ModelRequest } from "../core/model.js";

/** A message as templates know it. */
export interface Turn {
  role: "system" | Message["role"];
  content: string;
  tool_calls?: object[];
  [other: string]: unknown;
}

/** What one chat template asks of a conversation. */
export interface Form {
  system: "system" | "user";
  /** Earlier calls have their arguments as an object or as JSON, or stand in the text in one of two notations. */
  calls: "object" | "json" | "tags" | "list";
  /** Results have a role of their own. */
  results: boolean;
  /** A turn may hold several calls. */
  parallel: boolean;
  /** The user may speak straight after a result. */
  userAfterResult: boolean;
}

/** `defuse` makes the strings in a value safe to stand among the template's control tokens. */
export function turnsOf(
  { system, messages }: ModelRequest,
  form: Form,
  defuse: <Value>(value: Value) => Value,
): Turn[] {
  function written(calls: readonly ToolCall[]): string[] {
    const spelled = calls.map(({ name, arguments: input }) => defuse(JSON.stringify({ name, arguments: input })));
    if (form.calls === "list" && calls.length > 0) return [`<|tool_call|>[${spelled.join(", ")}]`];
    return spelled.map((call) => `<tool_call>\n${call}\n</tool_call>`);
  }

  function toTurn(message: Message): Turn {
    const content = defuse(message.text);
    if (message.role === "tool" && form.results)
      return { role: "tool", content, ...defuse({ name: message.name, tool_call_id: message.callId }) };
    if (message.role !== "assistant") return { role: "user", content };
    const { calls, reasoning } = message;
    // gpt-oss's template reads the second, and refuses it beside words.
    const thought = reasoning && defuse({ reasoning_content: reasoning, ...(!content && { thinking: reasoning }) });
    if (calls.length === 0 || form.calls === "tags" || form.calls === "list")
      return { role: "assistant", content: [content || [], written(calls)].flat().join("\n"), ...(thought || {}) };
    const tool_calls = calls.map(({ id, name, arguments: input }) => ({
      id,
      type: "function",
      function: { name, arguments: form.calls === "json" ? JSON.stringify(input) : input },
    }));
    return { role: "assistant", content, ...(thought || {}), tool_calls: defuse(tool_calls) };
  }

  const turns: Turn[] = system ? [{ role: form.system, content: defuse(system) }] : [];
  for (const next of (form.parallel ? messages : oneCallAtATime(messages)).map(toTurn)) {
    const last = turns.at(-1);
    // Many templates refuse two turns in a row with one role.
    const joins = last?.role === "tool" ? next.role === "user" && !form.userAfterResult : last?.role === next.role;
    if (last && joins && !next.tool_calls) last.content += `\n\n${next.content}`;
    else turns.push(next);
  }
  return turns;
}

/** Each call but a reply's first moves to a turn of its own, just before its result. */
function oneCallAtATime(messages: readonly Message[]): Message[] {
  let later: ToolCall[] = [];
  return messages.flatMap((message): Message[] => {
    if (message.role === "assistant") {
      later = message.calls.slice(1);
      return [{ ...message, calls: message.calls.slice(0, 1) }];
    }
    const calls = later.filter(({ id }) => message.role === "tool" && id === message.callId);
    return calls.length > 0 ? [{ role: "assistant", text: "", calls }, message] : [message];
  });
}
