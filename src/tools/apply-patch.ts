import type { Effect, Tool } from "../core/tool.js";
import { defineTool } from "./define.js";
import { patchedPaths } from "./editing/patch-headers.js";
import { planned } from "./editing/planned.js";

export interface PatchInput {
  patch: string;
}

export const applyPatchTool: Tool<PatchInput> = defineTool<PatchInput>({
  name: "apply_patch",
  description:
    "Add, update or delete files:\n*** Begin Patch\n*** Update File: path\n@@\n context\n-old\n+new\n*** End Patch",
  input: { type: "object", properties: { patch: { type: "string" } }, required: ["patch"] },
  effects: ({ patch }) => [
    ...patchedPaths(patch).map((path): Effect => ({ kind: "write", path })),
    ...patchedPaths(patch, ["Update File", "Delete File"]).map((path): Effect => ({ kind: "read", path })),
  ],
  title: ({ patch }) => patchedPaths(patch).join(", "),
  ...planned(async () => (await import("./editing/plan-patch.js")).planPatch),
});
