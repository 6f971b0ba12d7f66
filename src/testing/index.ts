export { memoryStore } from "../log/memory-store.js";
export {
  type CommandReply,
  type CommandScript,
  type MemoryWorkspace,
  type MemoryWorkspaceOptions,
  memoryWorkspace,
} from "./memory-workspace.js";
export {
  call,
  type Script,
  type ScriptedModel,
  type ScriptedModelOptions,
  type ScriptedReply,
  scriptedModel,
} from "./scripted-model.js";
export { wordEmbedder } from "./word-embedder.js";
