import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CinchError } from "../../src/core/errors.js";
import { defaultModels } from "../../src/engine/catalog.js";
import { engineBuilds } from "../../src/engine/install.js";
import { chooseFiles, parseModelName } from "../../src/engine/model-name.js";
import { folderWith } from "./support.js";

test.each([
  ["SmolLM2-1.7B", { name: "smollm2-1.7b", repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct" }],
  ["hf.co/huggingfacetb/smollm2-1.7b-instruct", { name: "smollm2-1.7b" }],
  ["hf:owner/repo:q8_0", { name: "owner/repo:q8_0", repository: "owner/repo", wanted: "q8_0" }],
  ["https://huggingface.co/owner/repo/blob/main/big/a.gguf", { repository: "owner/repo", wanted: "big/a.gguf" }],
  ["models/a.gguf", { kind: "gguf" }],
  ["~/models/a.gguf", { kind: "gguf" }],
  ["./models", { kind: "safetensors" }],
])("%s", (name, expected) => {
  const cwd = folderWith({ "models/a.gguf": "" });
  expect(parseModelName(name, { cwd, home: cwd })).toMatchObject(expected);
});

test("a wrong name is an error that says what would work", () => {
  const where = { cwd: folderWith({ llama3: "" }), home: "/" };
  expect(() => parseModelName("models/b.gguf", where)).toThrow(
    `There is no model at ${join(where.cwd, "models/b.gguf")}.`,
  );
  expect(() => parseModelName("llama3", where)).toThrow(
    expect.objectContaining({ fix: expect.stringContaining("qwen3-4b") }),
  );
});

test("any name gives a plain repository, a path or an error of Cinch's own", () => {
  const where = { cwd: folderWith({ a: "" }), home: folderWith() };
  const name = fc.string({ unit: fc.constantFrom("a", "/", "..", ":", "?", ".gguf", "hf:", "~", "x".repeat(200)) });
  const holds = fc.property(name, (given) => {
    try {
      const source = parseModelName(`a${given}`, where);
      return source.kind !== "hub" || /^\w[\w.]*\/\w[\w.]*$/.test(source.repository);
    } catch (error) {
      return error instanceof CinchError;
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});

const GGUFS = [
  "mmproj-Q4_K_M.gguf",
  "m-BF16.gguf",
  "m-Q4_K_M.gguf",
  "Q8/m-Q8_0-00002-of-00002.gguf",
  "Q8/m-Q8_0-00001-of-00002.gguf",
];
function choose(paths: string[], wanted?: string) {
  const files = paths.map((path) => ({ path, size: 1, digest: "", algorithm: "git" as const }));
  return chooseFiles({ kind: "hub", name: "o/r", repository: "o/r", wanted }, files).map(({ path }) => path);
}

test("chooses a repository's files", () => {
  expect(choose(GGUFS)).toEqual(["m-Q4_K_M.gguf"]);
  expect(choose(GGUFS, "m-BF16.gguf")).toEqual(["m-BF16.gguf"]);
  expect(choose(GGUFS, "q8_0")).toEqual([GGUFS[4], GGUFS[3]]);
  expect(choose(["model.safetensors", "README.md", "onnx/model.safetensors", "config.json"])).toEqual([
    "config.json",
    "model.safetensors",
  ]);
  expect(() => choose(GGUFS, "F16")).toThrow(expect.objectContaining({ fix: "It has BF16, Q4_K_M, Q8_0." }));
  expect(() => choose(["pytorch_model.bin"])).toThrow("o/r has no GGUF or safetensors file.");
});

test("the default model suits the memory", () => {
  const best = [3.8, 7.6, 15.5, 31.2].map(
    (gib) => defaultModels(gib * 2 ** 30).find((each) => !each.isOnlyByName)?.name,
  );
  expect(best).toEqual(["smollm2-1.7b", "smollm3-3b", "smollm3-3b", "qwen3-coder-30b"]);
});

test("the engine's builds suit the platform and its graphics card", () => {
  const builds = (platform: string, arch: string, sign = "none") =>
    engineBuilds({ platform, arch, exists: (path) => path.includes(sign) }).names.join(" ");
  expect(builds("linux", "x64")).toBe("linux-x64");
  expect(builds("linux", "x64", "dri/render")).toBe("linux-x64 linux-x64-vulkan");
  expect(builds("win32", "x64", "nvcuda")).toBe("win-x64 win-x64-cuda win-x64-cuda-ext win-x64-vulkan");
  expect(builds("linux", "arm64", "nvidia")).toBe("linux-arm64");
  expect(builds("darwin", "arm64")).toBe("mac-arm64-metal");
  expect(() => builds("freebsd", "x64")).toThrow("no build for freebsd");
});

test("a draft head is not taken for the model, nor a model for one", () => {
  expect(choose(["mtp-m-Q4_K_M.gguf", "MTP/m-Q4_K_M.gguf", "m-Q8_0.gguf"])).toEqual(["m-Q8_0.gguf"]);
  expect(choose(["m-MTP-Q4_K_M.gguf"])).toEqual(["m-MTP-Q4_K_M.gguf"]);
});
