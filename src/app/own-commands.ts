import { join, relative, sep } from "node:path";
import { fenced } from "../core/text.js";
import type { Host } from "../settings/host.js";
import { entriesIn } from "../workspace/paths.js";
import type { PromptCommand } from "./extensions.js";

const DESCRIBES_PROJECT =
  /^(?:readme(?:\.\w+)?|makefile|package\.json|pyproject\.toml|setup\.cfg|cargo\.toml|go\.mod|pom\.xml|gemfile)$/i;
const FAULTS = "Does it hold a bug? Name each real one, worst first, with its file and line and why it is wrong.";

/** Cinch's own requests. Each comes with what it is about, since a small model invents what it would have to look up. */
export function ownCommands({ root, cwd }: Host): PromptCommand[] {
  const shown = (name: string): string => relative(cwd, join(root, name)).replaceAll(sep, "/");
  return [
    {
      name: "init",
      description: "Draft AGENTS.md",
      async expand(typed) {
        const files = entriesIn(root).flatMap(({ name }) => (DESCRIBES_PROJECT.test(name) ? `@${shown(name)}` : []));
        const request =
          `Write ${shown("AGENTS.md")} for coding agents: what this project is, how to build, test and lint it, its layout, ` +
          "and its conventions. Keep it under 40 lines, and state only what you saw. If the file exists, improve it.";
        return {
          text: [request, files.length > 0 && `Start from ${files.sort().join(" ")}`, typed.trim()]
            .filter(Boolean)
            .join("\n"),
        };
      },
    },
    {
      name: "review",
      description: "Review the uncommitted changes",
      takes: "WHAT",
      async expand(typed, { run }) {
        if (typed.trim()) return { text: `Review ${typed.trim()}. Change nothing. ${FAULTS}` };
        const changes = await run("git status --short; git diff HEAD");
        return { text: `${fenced(changes)}\nReview this diff. Change nothing. ${FAULTS}` };
      },
    },
  ];
}
