import type { Tool } from "../core/tool.js";
import { fillTemplate } from "../extensions/skills/arguments.js";
import { type Definition, readCommands, type SourceFolder } from "../extensions/skills/definitions.js";
import { skillTools } from "../extensions/skills/skill-tools.js";
import { instructionsOf } from "../extensions/skills/tool.js";
import { SETTINGS } from "../settings/table.js";
import type { ExtensionInputs, PromptCommand } from "./extensions.js";
import { modelMeant, type PromptFolder } from "./prompt-folders.js";

export interface PromptFiles {
  tools: Tool[];
  commands: PromptCommand[];
}

export async function loadPromptFiles(
  folders: Record<"skills" | "commands", PromptFolder[]>,
  { host, settings, trusted, workspace }: ExtensionInputs,
): Promise<PromptFiles> {
  const sources = (list: PromptFolder[]): SourceFolder[] =>
    list.map(({ folder, isOwn }) => ({ folder, guard: isOwn ? undefined : workspace }));
  const { tools, skills } = await skillTools({ folders: sources(folders.skills), warn: host.notify });
  const commands = await readCommands(sources(folders.commands), host.notify);

  /** A project's file may choose what its configuration could. */
  function modelOf({ name, model: written, isGuarded }: Definition): string | undefined {
    const model = modelMeant(written, settings);
    if (!model || !isGuarded || trusted || SETTINGS.model.harmless?.(model, undefined)) return model;
    host.notify(`/${name} chooses ${model}, which needs trust, so the main model is used. Pass --trust to allow it.`);
    return undefined;
  }

  return {
    tools,
    commands: [
      ...commands.map(
        (command): PromptCommand => ({
          name: command.name,
          description: command.description,
          takes: command.hint,
          expand: async (typed, { run, shell }) => ({
            text: await fillTemplate(command.body, typed, { run, shell }),
            model: modelOf(command),
          }),
        }),
      ),
      ...skills.map(
        (skill): PromptCommand => ({
          name: `skill:${skill.name}`,
          description: skill.description,
          takes: skill.hint,
          async expand(typed, { run, shell }) {
            // A skill's `$1` is most likely part of a script.
            const text = await fillTemplate(instructionsOf(skill), typed, { run, shell, keepsNumbers: true });
            return { text: typed.trim() ? text : `${text}\n\nDo this now.`, model: modelOf(skill) };
          },
        }),
      ),
    ],
  };
}
