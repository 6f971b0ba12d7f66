import { count } from "../../core/text.js";
import type { ToolContext } from "../../core/tool.js";
import type { EditInput } from "../edit.js";
import { missing } from "../files/missing.js";
import { type ByteText, encode, splitBom, toBuffer } from "./bytes.js";
import { planWrite } from "./plan-write.js";
import type { Plan } from "./planned.js";
import { replace } from "./replace.js";
import { knowsAll, readTarget, refusal } from "./target.js";

export async function planEdit(input: EditInput, context: ToolContext): Promise<Plan> {
  const { path, old_string, new_string, replace_all = false } = input;
  const before = await readTarget(context.workspace, path);
  // Other agents create a file with an empty `old_string`, and models trained on them do the same.
  if (!old_string && !before?.length) return planWrite({ path, content: new_string }, context);
  if (!before) throw await missing(context.workspace, path);
  if (!old_string) {
    const fix = "To add text, put a line of the file in old_string, and that line with the new text in new_string.";
    throw refusal("Not changed: old_string is empty.", fix);
  }
  if (old_string === new_string) throw refusal("Not changed: old_string and new_string are the same.");

  const { bom, text } = splitBom(before);
  const bytesOf = (side: string): ByteText => encode(bom ? side.replace(/^\ufeff/, "") : side);
  const edited = replace(text, {
    path,
    old: bytesOf(old_string),
    wanted: bytesOf(new_string),
    everywhere: replace_all,
  });
  const where = edited.places > 1 ? `${path} in ${count(edited.places, "place")}` : `${path}:${edited.line}`;
  return {
    changes: [{ path, before, after: toBuffer(bom + edited.text), isKnown: knowsAll(context, path, before) }],
    summary: `Edited ${where}.${edited.isLoose ? " The match was not exact; the file's own spacing was kept." : ""}`,
  };
}
