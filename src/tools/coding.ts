import { CinchError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { warnOfUnknownOptions } from "../core/options.js";
import type { Tool } from "../core/tool.js";
import { profileOf } from "../models/profiles.js";
import { applyPatchTool } from "./apply-patch.js";
import { bashTool } from "./bash.js";
import { editTool } from "./edit.js";
import { globTool } from "./glob.js";
import { grepTool } from "./grep.js";
import { jobTool } from "./job.js";
import { questionTool } from "./question.js";
import { readTool } from "./read.js";
import { todowriteTool } from "./todowrite.js";
import { type WebfetchOptions, webfetchTool } from "./webfetch.js";
import { writeTool } from "./write.js";

export interface CodingToolOptions extends WebfetchOptions {
  /** Exactly these, whatever the model. An unknown name throws. */
  only?: readonly string[];
  without?: readonly string[];
}

type Audience = (model: Model, names: ReadonlySet<string>) => boolean;

const everyModel: Audience = () => true;
const largerModels: Audience = (model) => !profileOf(model).fewTools;
const patchers: Audience = (model, names) =>
  names.has(applyPatchTool.name) && (profileOf(model).editFormat === "patch" || !names.has(editTool.name));

const builtInTools = (options: WebfetchOptions): [Tool, Audience][] => [
  [readTool, everyModel],
  [writeTool, everyModel],
  [editTool, (model, names) => !patchers(model, names)],
  [applyPatchTool, patchers],
  [bashTool, everyModel],
  [jobTool, largerModels],
  [grepTool, everyModel],
  [globTool, largerModels],
  [todowriteTool, largerModels],
  [webfetchTool(options), largerModels],
  [questionTool, largerModels],
];

const audiences = new WeakMap<Tool, (model: Model) => boolean>();

export const codingToolNames: readonly string[] = builtInTools({}).map(([tool]) => tool.name);

export function codingTools(options: CodingToolOptions = {}): Tool[] {
  warnOfUnknownOptions("codingTools", options, { only: true, without: true, proxy: true });
  const { only, without = [], proxy } = options;
  const unknown = [...(only ?? []), ...without].find((name) => !codingToolNames.includes(name));
  if (unknown !== undefined) {
    const fix = `Choose from: ${codingToolNames.join(", ")}.`;
    throw new CinchError("usage", `There is no built-in tool named "${unknown}".`, { fix });
  }
  const names = new Set((only ?? codingToolNames).filter((name) => !without.includes(name)));
  return builtInTools({ proxy })
    .filter(([tool]) => names.has(tool.name))
    .map(([builtIn, audience]) => {
      const tool = { ...builtIn };
      if (!only) audiences.set(tool, (model) => audience(model, names));
      return tool;
    });
}

/** Whether the model is told of this tool. Any tool that is not built in is offered unless it is `hidden`. */
export function isOffered(tool: Tool, model: Model): boolean {
  return !tool.hidden && (audiences.get(tool)?.(model) ?? true);
}

/** An agent with no way to read files is not shown any unasked. */
export function readsFiles({ name }: Tool): boolean {
  return name === readTool.name || name === bashTool.name;
}

export function runsCommands({ name }: Tool): boolean {
  return name === bashTool.name;
}
