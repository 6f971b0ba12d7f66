export { CinchError } from "./core/errors.js";
export { createAgent } from "./create-agent.js";
export { spawn } from "./handles.js";
export { fileStore } from "./log/file-store.js";
export { allTodosDone, commandSucceeds } from "./steps/verifiers.js";
export { codingTools } from "./tools/coding.js";
export { defineTool } from "./tools/define.js";
export { localWorkspace } from "./workspace/local.js";
