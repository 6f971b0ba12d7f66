import { explain } from "../../src/core/errors.js";
import { memoryWorkspace } from "../../src/testing/memory-workspace.js";
import { codingTools } from "../../src/tools/coding.js";

/** Calls the built-in tools as the loop would, and remembers what the model has seen. */
export function toolBench(files = {}, { workspace = memoryWorkspace(files), outputLimit = 4000, answer } = {}) {
  const seen = new Map();
  const context = {
    callId: "1",
    signal: new AbortController().signal,
    workspace,
    outputLimit,
    progress() {},
    answerTo: () => answer,
    seen: (path) => seen.get(path),
  };
  const tool = (name) => codingTools({ only: [name] })[0];
  return {
    workspace,
    bytes: async (path) => Buffer.from(await workspace.read(path)),
    preview: (name, input) => tool(name).preview(input, context),
    async call(name, input) {
      const result = await tool(name)
        .run(input, context)
        .catch((error) => {
          if (error.name !== "CinchError") throw error;
          return { content: explain(error), isError: true };
        });
      for (const [path, fingerprint] of Object.entries(result.seen ?? {})) seen.set(path, fingerprint);
      return result;
    },
  };
}

export const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
