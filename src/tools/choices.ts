import { isJsonObject } from "../core/json.js";
import type { ToolCall } from "../core/messages.js";
import type { ToolSchema } from "../core/model.js";

/** What makes sense for the next call. A list that is missing rules nothing out. */
export interface Openings {
  toRead?: string[];
  /** Files whose edits the model spells out. */
  toEdit?: string[];
  /** Files that it only has to choose. The change is asked for afterwards. */
  toDraft?: string[];
  toWrite?: string[];
  toRun?: string[];
  /** Leaves out every other kind of call. */
  only?: (keyof typeof TOOLS_FOR)[];
  /** What is written has to be JSON, so it is taken as a value, and turned into text later. */
  writesJson?: boolean;
}

const PATH_ALONE = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };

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

const TOOLS_FOR = { commands: ["bash"], changes: ["edit", "write"] };

/** The tools with their `path` or `command` held to real choices. One that has none left is dropped. */
export function withinOpenings(offered: readonly ToolSchema[], openings: Openings): ToolSchema[] {
  const { toRead, toEdit, toWrite, only } = openings;
  const canEdit = offersEdit(offered);
  const toDraft = canEdit ? (openings.toDraft ?? []) : [];
  const open = offered.flatMap((tool) => {
    if (tool.name === "read") return heldTo("path", tool, toRead);
    if (tool.name === "bash") return heldTo("command", tool, openings.toRun);
    if (tool.name !== "write" && tool.name !== "edit") return tool;
    // The name comes first in a reply, so a model that has said either must still be able to do both.
    const whole = offered
      .filter(({ name }) => name === "write")
      .map((write) => ({ ...(openings.writesJson ? takingJson(write) : write), name: tool.name }))
      .flatMap((write) =>
        heldTo("path", write, toWrite && (canEdit ? toWrite : [...toWrite, ...(openings.toDraft ?? [])])),
      );
    const inPieces = tool.name === "edit" ? heldTo("path", tool, toEdit) : [];
    return [...heldTo("path", { ...tool, parameters: PATH_ALONE }, toDraft), ...inPieces, ...whole];
  });
  const fitting = open.filter(({ name }) => only?.some((kind) => TOOLS_FOR[kind].includes(name)));
  return fitting.length > 0 || only?.length === 0 ? fitting : open;
}

export function offersEdit(tools: readonly ToolSchema[]): boolean {
  return tools.some(({ name }) => name === "edit");
}

export function canChangeFiles(tools: readonly ToolSchema[]): boolean {
  return tools.some(({ name }) => [...TOOLS_FOR.commands, ...TOOLS_FOR.changes].includes(name));
}

function takingJson(write: ToolSchema): ToolSchema {
  const properties = { path: { type: "string" }, content: { anyOf: [{ type: "object" }, { type: "array" }] } };
  return { ...write, parameters: { ...write.parameters, properties } };
}

function heldTo(argument: string, tool: ToolSchema, values: string[] | undefined): ToolSchema[] {
  const { properties } = tool.parameters;
  if (!values || !isJsonObject(properties) || !properties[argument]) return [tool];
  const parameters = { ...tool.parameters, properties: { ...properties, [argument]: { enum: values } } };
  return values.length > 0 ? [{ ...tool, parameters }] : [];
}

/** The file that a call would change, with the file's whole content or with nothing but its name. */
export function fileChosenBy({ name, arguments: input }: ToolCall): { path: string; content?: string } | undefined {
  const { path, content, ...others } = input;
  if ((name !== "write" && name !== "edit") || typeof path !== "string" || Object.keys(others).length > 0)
    return undefined;
  return typeof content === "string" ? { path, content } : content === undefined ? { path } : undefined;
}

export function editCall(path: string, old: string, wanted: string, everywhere = false): ToolCall {
  const input = { path, old_string: old, new_string: wanted, ...(everywhere && { replace_all: true }) };
  return { id: "", name: "edit", arguments: input };
}

export function commandOf({ name, arguments: { command } }: ToolCall): string | undefined {
  return name === "bash" && typeof command === "string" ? command : undefined;
}
