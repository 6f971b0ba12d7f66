export { memoryStore } from "../log/memory-store.js";
export {
  call,
  type Script,
  type ScriptedModel,
  type ScriptedModelOptions,
  type ScriptedReply,
  scriptedModel,
} from "./scripted-model.js";
export { wordEmbedder } from "./word-embedder.js";
