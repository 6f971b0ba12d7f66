import type { Dispatch, Layer } from "../core/run.js";
import { headAndTail } from "../core/text.js";
import { type FileDiff, isAsk, type View } from "../core/tool.js";

const MAX_VIEW_CHARACTERS = 32_000;

/** Cuts every result to its head and tail, and names a file that holds more. */
export function truncateOutput(): Layer<Dispatch> {
  return (next) => async (action, context) => {
    const result = await next(action, context);
    if (isAsk(result)) return result;
    const bounded = result.view ? { ...result, view: boundedView(result.view) } : result;
    if (result.content.length <= context.outputLimit && !result.outputFile) return bounded;

    // Without room for the copy, the cut result is still worth having.
    const outputFile = result.outputFile ?? (await context.workspace.keep(result.content).catch(() => undefined));
    const advice = outputFile ? `Search or read ${outputFile} for more` : "";
    const cut = headAndTail(result.content, context.outputLimit, advice);
    if (cut === result.content) return { ...bounded, content: `${cut}\n[${advice}]` };
    // The text may have lost its middle before, and then a count of what this cut left out would mislead.
    const content = result.outputFile ? cut.replace(/^\[… \d+ characters left out\./m, "[… much is left out.") : cut;
    return { ...bounded, content, outputFile };
  };
}

/** Views are stored in the log, and nobody reads more than this on a screen. */
function boundedView(view: View): View {
  switch (view.kind) {
    case "text":
      return { ...view, text: headAndTail(view.text, MAX_VIEW_CHARACTERS) };
    case "terminal":
      return { ...view, output: headAndTail(view.output, MAX_VIEW_CHARACTERS) };
    case "diff":
      return { ...view, files: view.files.map(boundedDiff) };
    case "checklist":
      return view;
  }
}

function boundedDiff(file: FileDiff): FileDiff {
  return { ...file, patch: headAndTail(file.patch, MAX_VIEW_CHARACTERS) };
}
