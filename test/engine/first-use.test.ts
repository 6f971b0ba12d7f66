import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { embeddedModel, listEmbedded, pullEmbedded } from "../../src/app/models/embedded-model.js";
import { convertToGguf } from "../../src/engine/convert/to-gguf.js";
import { engineFolder } from "../../src/engine/install.js";
import { storedModels } from "../../src/engine/model-store.js";
import { FAKE_ENGINE_ENTRY, type Files, folderWith, installFakeEngine, serveHub, testHost } from "./support.js";
import { tinyLlama } from "./tiny-model.js";

vi.mock("node:os", async (original) => ({ ...(await original<object>()), totalmem: () => 16 * 2 ** 30 }));
vi.spyOn(process, "constrainedMemory").mockReturnValue(0);

async function setUp(repositories: Record<string, Files>, answers?: boolean[]) {
  const hub = await serveHub(repositories);
  const made = testHost({ HF_ENDPOINT: hub.url }, answers);
  installFakeEngine(engineFolder(made.host.dataFolder));
  return { ...made, hub };
}

async function tinyGguf() {
  const folder = folderWith(tinyLlama());
  await convertToGguf(folder, join(folder, "out.gguf"));
  return readFileSync(join(folder, "out.gguf"));
}

function pathWithNpm(script: string) {
  const folder = folderWith({ npm: `#!/usr/bin/env node\nconst fs = process.getBuiltinModule("fs");\n${script}` });
  chmodSync(join(folder, "npm"), 0o755);
  return [folder, dirname(process.execPath)].join(delimiter);
}

test("with no one to ask and no --yes, it says the sizes and contacts nothing", async () => {
  const hub = await serveHub({});
  await expect(embeddedModel({}, testHost({ HF_ENDPOINT: hub.url }).host)).rejects.toMatchObject({
    code: "usage",
    message: expect.stringMatching(/engine \(about \d+ MB.* and smollm3-3b \(6\.2 GB/),
    fix: expect.stringContaining("--yes"),
  });
  expect(hub.requests).toEqual([]);
});

test("a no downloads nothing", async () => {
  const { host, hub } = await setUp({}, [false]);
  await expect(embeddedModel({}, host)).rejects.toThrow("Nothing was downloaded.");
  expect(hub.requests).toEqual([]);
});

test("a better model is downloaded once, by name, and later starts take it, and ask and contact no one", async () => {
  const repositories = { "unsloth/Qwen3-4B-Instruct-2507-GGUF": { "q-Q4_K_M.gguf": await tinyGguf() } };
  const { host, hub, questions, bars } = await setUp(repositories, [true]);
  await embeddedModel({ model: "qwen3-4b" }, host);
  expect([questions.length, bars, hub.requests.length]).toEqual([1, ["Downloading qwen3-4b"], 2]);
  const model = await embeddedModel({ context: 1000 }, host);
  await model.prepare?.(new AbortController().signal);
  expect([model.id, model.contextWindow, questions.length, hub.requests.length]).toEqual(["qwen3-4b", 1000, 1, 2]);
});

test("when the default is refused, it offers the small model and says what that is good for", async () => {
  const { host, notices, questions } = await setUp({}, [true, false]);
  await expect(embeddedModel({}, host)).rejects.toThrow("Nothing was downloaded.");
  expect(notices).toEqual([expect.stringMatching(/refused HuggingFaceTB.SmolLM3.*HTTP 403/)]);
  expect(questions[1]).toMatch(/^smollm2-1.7b suits small tasks only. Download smollm2-1.7b \(3.4 GB/);
});

test("a model that was asked for by name is not swapped, and its failure says what else to try", async () => {
  const { host, hub } = await setUp({});
  await expect(embeddedModel({ model: "qwen3-4b", yes: true }, host)).rejects.toMatchObject({
    fix: expect.stringMatching(/HF_TOKEN.*HF_ENDPOINT.*GGUF/),
  });
  expect(hub.requests).toHaveLength(1);
});

test("a known model is checked against its pinned hashes", async () => {
  const { host } = await setUp({ "HuggingFaceTB/SmolLM2-135M-Instruct": tinyLlama() });
  await expect(pullEmbedded("smollm2-135m", { yes: true }, host)).rejects.toThrow(/config.json .* failed its checksum/);
});

test("safetensors are converted once, even by two at a time, and only the result is kept", async () => {
  const { host, bars } = await setUp({ "owner/tiny": tinyLlama() });
  await Promise.all([pullEmbedded("owner/tiny", { yes: true }, host), pullEmbedded("owner/tiny", { yes: true }, host)]);
  expect(bars).toEqual(["Downloading owner/tiny", "Converting tiny to GGUF"]);
  expect(await listEmbedded(host)).toMatchObject([{ provider: "embedded", name: "owner/tiny", contextWindow: 512 }]);
  const [stored] = storedModels(join(host.dataFolder, "models"));
  expect(readdirSync(dirname(stored.file))).toEqual(["model.gguf", "model.json"]);
});

test("another architecture is refused before its weights are downloaded", async () => {
  const { host, hub } = await setUp({ "owner/other": tinyLlama({ model_type: "gemma" }) });
  await expect(pullEmbedded("owner/other", { yes: true }, host)).rejects.toThrow(/architecture is gemma/);
  expect(hub.requests.filter(({ url }) => url?.endsWith(".safetensors"))).toEqual([]);
});

test("a local folder is converted once and left as it is", async () => {
  const { host, hub, bars } = await setUp({});
  const model = folderWith(tinyLlama());
  await embeddedModel({ model }, host);
  await embeddedModel({ model }, host);
  expect([bars.length, hub.requests, readdirSync(model).length]).toEqual([1, [], 4]);
});

test.skipIf(process.platform === "win32")("installs the pinned engine with npm, running no scripts", async () => {
  const PATH = pathWithNpm(`fs.mkdirSync("node_modules/node-llama-cpp/dist", { recursive: true });
    fs.writeFileSync("node_modules/node-llama-cpp/dist/index.js", ${JSON.stringify(FAKE_ENGINE_ENTRY)});
    fs.writeFileSync("arguments", process.argv.join(" "));`);
  const { host, questions } = testHost({ PATH }, [true], folderWith({ "a.gguf": "{}" }));
  await embeddedModel({ model: "a.gguf" }, host);
  await embeddedModel({ model: "a.gguf" }, host);
  const read = (name: string) => readFileSync(join(engineFolder(host.dataFolder), name), "utf8");
  expect(questions).toEqual([expect.stringMatching(/^Download the llama.cpp engine/)]);
  expect(read("arguments")).toContain("--ignore-scripts");
  expect(JSON.parse(read("package.json")).dependencies["node-llama-cpp"]).toMatch(/^\d+\.\d+\.\d+$/);
});

test.skipIf(process.platform === "win32")(
  "a failed install gives npm's reason, and does not count as one",
  async () => {
    const failing = pathWithNpm('console.error("npm error network ETIMEDOUT"); process.exit(1);');
    for (const [PATH, reason] of [
      [failing, "network ETIMEDOUT"],
      [folderWith(), "npm is not on the PATH"],
    ]) {
      const { host } = testHost({ PATH }, [true], folderWith({ "a.gguf": "{}" }));
      await expect(embeddedModel({ model: "a.gguf" }, host)).rejects.toThrow(`could not be installed: ${reason}.`);
      expect(existsSync(engineFolder(host.dataFolder))).toBe(false);
    }
  },
);

test("opens a model store of version 1", () => {
  const store = fileURLToPath(new URL("samples/model-store-v1", import.meta.url));
  expect(storedModels(store)).toMatchObject([
    { name: "owner/tiny", file: join(store, "tiny-4f1c2a9e/model-Q8_0.gguf") },
  ]);
});
