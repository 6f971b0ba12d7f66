import { headAndTail } from "../../core/text.js";

const LONGEST_FAILURE = 400;
/** Rules, carets, a runtime's own frames, and a runner's banners and totals. */
const NOISE =
  /^[\s^~=_.|F{}[\],-]*$|^\s+at (?:.*\bnode:|async )|^node:|^Node\.js v|^> |^npm |^Traceback|^Ran \d|^FAILED \(|^\s+(?:generatedMessage|code|operator|diff): |^\s+throw new Assert|^\s+Compiling /;

/** What a failed command printed, as short as a small model needs it. */
export function gistOf(output: string, folder: string): string {
  const lines = output.replaceAll(`${folder}/`, "").split("\n");
  return headAndTail(lines.filter((line) => !NOISE.test(line)).join("\n"), LONGEST_FAILURE);
}
