import { isMap, isNode, isSeq, LineCounter, parseDocument } from "yaml";
import { messageOf } from "../core/errors.js";
import { MAX_TASKS, type Written } from "./task.js";

export function readYaml(source: string): Written {
  const lineCounter = new LineCounter();
  // Every scalar is text, so that `verify: true` stays a command and `id: 010` a name.
  const document = parseDocument(source, {
    lineCounter,
    schema: "failsafe",
    merge: true,
    prettyErrors: false,
    logLevel: "error",
  });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) return { entries: [], mistakes: [{ line: lineAt(error.pos[0]), text: error.message }] };
  const { contents } = document;
  const [only, ...others] = isMap(contents) ? contents.items : [];
  const list = only && others.length === 0 && String(only.key).toLowerCase() === "tasks" ? only.value : contents;
  if (list === null) return { entries: [], mistakes: [] };
  if (!isSeq(list)) return { entries: [], mistakes: [{ line: 1, text: "the file must be a list of tasks" }] };
  try {
    const values: unknown[] = list.toJS(document, { maxAliasCount: MAX_TASKS });
    const lines = list.items.map((item) => lineAt(isNode(item) ? item.range?.[0] : 0));
    return { entries: values.map((value, index) => ({ line: lines[index] ?? 1, value })), mistakes: [] };
  } catch (failure) {
    return { entries: [], mistakes: [{ line: 1, text: messageOf(failure) }] };
  }
}
