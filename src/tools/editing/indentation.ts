import type { ByteText } from "./bytes.js";

const USUAL_STEP = 4;

export interface Indenter {
  /** Notes that the model wrote `written` for a line that the file indents with `actual`. The latest note wins. */
  learn(written: string, actual: string): void;
  /** The file's indentation for a line that the model indented with `written`. */
  translate(written: string): string;
}

export function indentOf(line: ByteText): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/** Carries indentation over from the style of `modelText` to that of `fileText`. */
export function indenter(modelText: ByteText, fileText: ByteText): Indenter {
  const known = new Map<string, string>();
  const fileStyle = styleOf(fileText);
  const modelStyle = styleOf(modelText);
  const modelStep = modelStyle.step ?? fileStyle.step ?? USUAL_STEP;
  const fileStep = fileStyle.step ?? modelStep;
  return {
    learn: (written, actual) => void known.set(written, actual),
    translate(written) {
      const offset = ([from]: [string, string]): number => depth(written, modelStep) - depth(from, modelStep);
      const [nearest] = [...known].sort((a, b) => Math.abs(offset(a)) - Math.abs(offset(b)));
      if (!nearest) return written;
      if (offset(nearest) === 0) return nearest[1];
      const levels = Math.max(0, depth(nearest[1], fileStep) + offset(nearest));
      const usesTabs = nearest[1] ? nearest[1].startsWith("\t") : (fileStyle.usesTabs ?? modelStyle.usesTabs);
      // What is left over after whole levels is alignment, as in a block comment, and keeps its width.
      const alignment = " ".repeat(Math.round((levels % 1) * modelStep));
      if (usesTabs) return "\t".repeat(Math.floor(levels)) + alignment;
      return " ".repeat(Math.round(levels * fileStep));
    },
  };
}

function depth(indent: string, step: number): number {
  const spaces = indent.replaceAll("\t", "").length;
  return indent.length - spaces + spaces / step;
}

/** Whether most lines are indented with tabs, and the commonest step between those indented with spaces. */
function styleOf(text: ByteText): { usesTabs: boolean | undefined; step: number | undefined } {
  const steps = new Map<number, number>();
  let tabsOverSpaces = 0;
  let previous: number | undefined;
  for (const line of text.split("\n")) {
    if (!/[^ \t\r]/.test(line)) continue;
    const indent = indentOf(line);
    if (indent) tabsOverSpaces += indent.startsWith("\t") ? 1 : -1;
    if (indent.includes("\t")) continue;
    const step = Math.abs(indent.length - (previous ?? indent.length));
    if (step > 1) steps.set(step, (steps.get(step) ?? 0) + 1);
    previous = indent.length;
  }
  const [commonest] = [...steps].sort(([a, timesA], [b, timesB]) => timesB - timesA || a - b);
  return { usesTabs: tabsOverSpaces === 0 ? undefined : tabsOverSpaces > 0, step: commonest?.[0] };
}
