import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, readdir, rm, stat, statfs, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { CinchError } from "../core/errors.js";
import { formatBytes } from "../core/text.js";
import { download, type Hub, type HubFile } from "./hub.js";
import { type HubSource, isWeightsFile, type ModelSource, type Quantization, quantizationNamed } from "./model-name.js";

/** `model.json`, written last, so a folder that has one holds a whole model. */
const ModelRecord = v.object({
  version: v.literal(1),
  name: v.string(),
  file: v.string(),
  bytes: v.number(),
  contextWindow: v.optional(v.number()),
  embedding: v.boolean(),
});
export type StoredModel = v.InferOutput<typeof ModelRecord>;

export interface Work {
  signal?: AbortSignal;
  /** Runs a long job under a progress bar. */
  showing(label: string, job: (update: (done: number, total: number) => void) => Promise<void>): Promise<void>;
}

const RECORD = "model.json";
const CONVERTED = "model.gguf";
/** At most: Q8_0 takes 8.5 bits for a weight that had at least 16. */
const CONVERTED_SHARE = 0.54;

export function modelFolder(store: string, source: ModelSource): string {
  const identity = source.kind === "safetensors" ? source.path + source.stamp : source.name.toLowerCase();
  const label = basename(source.name)
    .toLowerCase()
    .replace(/[^\w.]/g, "-");
  return join(store, `${label.slice(0, 60)}-${createHash("sha256").update(identity).digest("hex").slice(0, 8)}`);
}

/** The model in a folder, with `file` made absolute. Nothing, when it is missing or unfinished. */
export function storedModel(folder: string): StoredModel | undefined {
  const text = existsSync(join(folder, RECORD)) ? readFileSync(join(folder, RECORD), "utf8") : "";
  const record = v.safeParse(v.pipe(v.string(), v.parseJson(), ModelRecord), text);
  if (!record.success) return undefined;
  const file = join(folder, record.output.file);
  return existsSync(file) ? { ...record.output, file } : undefined;
}

export function storedModels(store: string): StoredModel[] {
  return (existsSync(store) ? readdirSync(store) : []).flatMap((name) => storedModel(join(store, name)) ?? []);
}

export function totalSize(files: readonly HubFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** Downloads a model's files into `folder`. Safetensors are converted, and then deleted. */
export async function fetchModel(
  hub: Hub,
  { name, repository, wanted, known }: HubSource,
  files: readonly HubFile[],
  folder: string,
  { signal, showing }: Work,
): Promise<StoredModel> {
  const converts = files.some(({ path }) => isWeightsFile(path));
  const originals = join(folder, "safetensors");
  const targetOf = ({ path }: HubFile): string => (converts ? join(originals, path) : join(folder, basename(path)));
  const total = totalSize(files);
  await mkdir(folder, { recursive: true });
  await checkSpace(folder, total * (converts ? 1 + CONVERTED_SHARE : 1));
  await showing(`Downloading ${name}`, async (update) => {
    let done = 0;
    for (const file of files) {
      if (isWeightsFile(file.path)) await (await import("./convert/to-gguf.js")).readRecipe(originals);
      const target = targetOf(file);
      await mkdir(dirname(target), { recursive: true });
      const revision = known?.pinned?.revision ?? "main";
      await download(hub, {
        repository,
        revision,
        file,
        target,
        signal,
        onProgress: (size) => update(done + size, total),
      });
      done += file.size;
    }
  });
  if (!converts) return record(folder, name, basename(files[0]?.path ?? ""), total);
  const model = await convertModel(name, originals, folder, { signal, showing }, quantizationNamed(wanted));
  await rm(originals, { recursive: true });
  return model;
}

export async function convertModel(
  name: string,
  from: string,
  folder: string,
  work: Work,
  quantization?: Quantization,
): Promise<StoredModel> {
  const { convertToGguf } = await import("./convert/to-gguf.js");
  const output = join(folder, CONVERTED);
  await mkdir(folder, { recursive: true });
  await work.showing(`Converting ${basename(name)} to GGUF`, (onProgress) =>
    convertToGguf(from, output, { quantization, signal: work.signal, onProgress }),
  );
  return record(folder, name, CONVERTED, (await stat(output)).size);
}

async function record(folder: string, name: string, file: string, bytes: number): Promise<StoredModel> {
  const { gguf } = await import("@huggingface/gguf");
  const { metadata } = await gguf(join(folder, file), { allowLocalFile: true }).catch((cause: unknown) => {
    throw new CinchError("bad_response", `${file} is not a GGUF file.`, { cause });
  });
  const facts = new Map<string, unknown>(Object.entries(metadata));
  const architecture = facts.get("general.architecture");
  const contextWindow = Number(facts.get(`${architecture}.context_length`)) || undefined;
  const embedding = facts.has(`${architecture}.pooling_type`);
  const model: StoredModel = { version: 1, name, file, bytes, contextWindow, embedding };
  await writeFile(join(folder, RECORD), `${JSON.stringify(model, undefined, 2)}\n`);
  return { ...model, file: join(folder, file) };
}

async function checkSpace(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  let needed = bytes;
  for (const path of await readdir(folder, { recursive: true })) needed -= (await stat(join(folder, path))).size;
  if (needed <= bavail * bsize) return;
  throw new CinchError(
    "storage",
    `The model needs ${formatBytes(needed)} in ${folder}, and ${formatBytes(bavail * bsize)} is free.`,
    {
      fix: "Free some space, or set CINCH_HOME to a folder on another disk.",
    },
  );
}
