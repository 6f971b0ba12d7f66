import { isJsonObject } from "../core/json.js";
import type { ToolCall } from "../core/messages.js";
import type { ToolSchema } from "../core/model.js";

/** What makes sense for the next call. A list that is missing rules nothing out. */
export interface Openings {
  toRead?: string[];
  /** Files that are changed a piece at a time. */
  toEdit?: string[];
  /** Files that are short enough to be written out again. */
  toRewrite: string[];
  toWrite?: string[];
  onlyCommands?: boolean;
  /** What is written has to be JSON, so it is taken as a value, and turned into text later. */
  writesJson?: boolean;
  /** Text that is to be replaced wherever it stands in these files. */
  toReplace?: { text: string; paths: string[] };
}

const RARE_ARGUMENTS = new Map([
  ["read", ["limit"]],
  ["bash", ["timeout", "background", "escalate"]],
  ["grep", ["path", "include"]],
]);

/** A small model fills in every argument that it is told of. Those left out are still accepted. */
export function withoutRareArguments(tool: ToolSchema): ToolSchema {
  const { properties, required } = tool.parameters;
  const rare = RARE_ARGUMENTS.get(tool.name);
  if (!rare || !isJsonObject(properties) || !Array.isArray(required)) return tool;
  const kept = Object.entries(properties).filter(([name]) => required.includes(name) || !rare.includes(name));
  return { ...tool, parameters: { ...tool.parameters, properties: Object.fromEntries(kept) } };
}

/** The tools with their `path` held to real choices. One that has none left is dropped. */
export function withinOpenings(offered: readonly ToolSchema[], openings: Openings): ToolSchema[] {
  const tools = offered.map((tool) => (openings.writesJson && tool.name === "write" ? takingJson(tool) : tool));
  const named = (name: string): ToolSchema[] => tools.filter((tool) => tool.name === name);
  if (openings.onlyCommands && named("bash").length > 0) return named("bash");
  const { toReplace } = openings;
  if (toReplace && named("edit").length > 0) return named("edit").map((edit) => replacingAll(edit, toReplace));
  return tools.flatMap((tool) => {
    if (tool.name === "read") return withPaths(tool, openings.toRead);
    if (tool.name === "write") return withPaths(tool, openings.toWrite);
    if (tool.name !== "edit" || named("write").length === 0) return tool;
    // The name comes first in a reply, so a model that has said `edit` must still be able to send a whole file.
    const whole = openings.toWrite ?? openings.toRewrite;
    const rewrites = named("write").flatMap((write) => withPaths({ ...write, name: tool.name }, whole));
    const inPieces = openings.toEdit?.filter((path) => !whole.includes(path));
    return [...withPaths(tool, inPieces), ...rewrites];
  });
}

function replacingAll(edit: ToolSchema, { text, paths }: { text: string; paths: string[] }): ToolSchema {
  const properties = {
    path: { enum: paths },
    old_string: { const: text },
    new_string: { type: "string" },
    replace_all: { const: true },
  };
  return { ...edit, parameters: { type: "object", properties, required: Object.keys(properties) } };
}

function takingJson(write: ToolSchema): ToolSchema {
  const properties = { path: { type: "string" }, content: { anyOf: [{ type: "object" }, { type: "array" }] } };
  return { ...write, parameters: { ...write.parameters, properties } };
}

function withPaths(tool: ToolSchema, paths: string[] | undefined): ToolSchema[] {
  const { properties } = tool.parameters;
  if (!paths || !isJsonObject(properties) || !properties.path) return [tool];
  const parameters = { ...tool.parameters, properties: { ...properties, path: { enum: paths } } };
  return paths.length > 0 ? [{ ...tool, parameters }] : [];
}

/** The file and its content, if the call writes one whole. */
export function wholeFileOf({
  name,
  arguments: { path, content },
}: ToolCall): { path: string; content: string } | undefined {
  return name === "write" && typeof path === "string" && typeof content === "string" ? { path, content } : undefined;
}
