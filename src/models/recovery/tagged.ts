import type { JsonObject } from "../../core/json.js";
import { matchAt, type Parsed } from "./literal.js";

/** The tags of an XML-like dialect, as the sources of patterns. `parameter` captures `key`. */
export interface Tags {
  call: string;
  callEnd: string;
  parameter: string;
  parameterEnd: string;
  /** Whether each value stands between two line breaks that are not part of it. */
  padded?: boolean;
}

export type TaggedReader = (text: string, at: number, firstKey?: string) => Parsed<JsonObject> | undefined;

/**
 * Values are raw bytes, which an XML parser would refuse or alter, and all are strings until a schema says otherwise.
 * A tag ends a value only where the rest of the call can follow it, so a value may hold tags, and whole calls too.
 */
export function taggedReader({ call, callEnd, parameter, parameterEnd, padded }: Tags): TaggedReader {
  const opening = new RegExp(`\\s*${parameter}`, "y");
  const anyParameter = parameter.replace("?<key>", "?:");
  const tags = new RegExp(
    [
      `(?<nested>${call})`,
      `(?<closed>${parameterEnd})(?=\\s*(?:${anyParameter}|${callEnd}|</tool_call>|$))`,
      `(?<ended>${callEnd})`,
      `(?<=\\n)${parameter}`,
    ].join("|"),
    "g",
  );
  const afterCall = new RegExp(`\\s*(?:$|</?tool_call>|${call})`, "y");

  function readValue(text: string, start: number, keys: ReadonlyMap<string, string>): Parsed<string> | undefined {
    let depth = 0;
    tags.lastIndex = start;
    for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
      const { nested, closed, ended, key } = tag.groups ?? {};
      if (nested) depth++;
      else if (depth > 0) depth -= ended ? 1 : 0;
      else if (closed) return { value: unpad(text.slice(start, tag.index)), end: tags.lastIndex };
      else if (key ? !keys.has(key) : matchAt(afterCall, text, tags.lastIndex)) {
        return { value: unclosed(text.slice(start, tag.index)), end: tag.index };
      }
    }
    const rest = text.slice(start).replace(/<\/tool_call>\s*$/, "");
    // Tags that were passed over show that the value's real end was missed.
    if (depth > 0 || new RegExp(`${parameterEnd}|${callEnd}`).test(rest)) return undefined;
    return { value: unclosed(rest), end: text.length };
  }

  const unpad = (value: string): string =>
    padded ? value.replace(value.startsWith("\r\n") ? /^\r\n|\r?\n$/g : /^\n|\n$/g, "") : value;
  const unclosed = (value: string): string => (/^\r?\n/.test(value) ? unpad(value) : value.trim());

  return (text, start, firstKey) => {
    const values = new Map<string, string>();
    let at = start;
    for (let key = firstKey; ; key = undefined) {
      if (key === undefined) {
        const tag = matchAt(opening, text, at);
        key = tag?.groups?.key;
        if (!tag || key === undefined) return { value: Object.fromEntries(values), end: at };
        at += tag[0].length;
      }
      const parsed = readValue(text, at, values.set(key, ""));
      if (!parsed) return undefined;
      values.set(key, parsed.value);
      at = parsed.end;
    }
  };
}
