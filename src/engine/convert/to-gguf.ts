import { open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { buildGgufHeader, GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType } from "@huggingface/gguf";
import * as v from "valibot";
import { isWeightsFile, type Quantization } from "../model-name.js";
import { bertRecipe } from "./bert.js";
import { LLAMA_FAMILIES, llamaRecipe } from "./llama.js";
import { BLOCK_VALUES, toQ4, toQ8, WEIGHT_TYPES } from "./numbers.js";
import { field, type Recipe, type Target } from "./recipe.js";
import { cannotConvert, listTensors, readJson, type StoredTensor } from "./safetensors.js";

export interface ConvertOptions {
  /** By default Q4_0, and Q8_0 for a model that is too small to spare the precision. */
  quantization?: Quantization;
  signal?: AbortSignal;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

interface OutputTensor {
  name: string;
  shape: number[];
  type: GGMLQuantizationType;
  bytes: number;
  /** Each chunk is valid only until the next is asked for. */
  chunks(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

const ARCHITECTURES = [...Object.keys(LLAMA_FAMILIES), "bert"];
const QUANTIZATIONS = {
  Q8_0: { type: GGMLQuantizationType.Q8_0, fileType: 7, blockBytes: 34, quantize: toQ8 },
  Q4_0: { type: GGMLQuantizationType.Q4_0, fileType: 2, blockBytes: 18, quantize: toQ4 },
} satisfies Record<Quantization, unknown>;
const FEWEST_WEIGHTS_FOR_Q4 = 2e9;
/** These choose among all tokens, where a small error changes the most. */
const KEPT_AT_Q8 = ["token_embd.weight", "output.weight"];
const ALIGNMENT = 32;
const VALUES_PER_CHUNK = 1 << 19;

/** Needs only the small files, so a model can be refused before its weights are downloaded. */
export async function readRecipe(folder: string): Promise<Recipe> {
  const { model_type } = await readJson(folder, "config.json", v.object({ model_type: v.string() }));
  if (!ARCHITECTURES.includes(model_type))
    throw cannotConvert(`its architecture is ${model_type}, not one of ${ARCHITECTURES.join(", ")}`);
  return model_type === "bert" ? bertRecipe(folder) : llamaRecipe(folder, model_type);
}

/** Writes the safetensors model in `folder` as one GGUF file, a few rows at a time. */
export async function convertToGguf(folder: string, output: string, options: ConvertOptions = {}): Promise<void> {
  const recipe = await readRecipe(folder);
  const stored = await storedTensors(folder);
  const weights = stored.reduce((sum, tensor) => sum + valuesIn(tensor), 0);
  const quantization = options.quantization ?? (weights < FEWEST_WEIGHTS_FOR_Q4 ? "Q8_0" : "Q4_0");
  const tensors = planTensors(stored, recipe, quantization);
  const total = tensors.reduce((sum, { bytes }) => sum + bytes, 0);
  const unfinished = `${output}.converting`;
  const file = await open(unfinished, "w");
  try {
    await file.writeFile(await headerOf(recipe, tensors, quantization));
    let done = 0;
    for (const tensor of tensors) {
      for await (const chunk of tensor.chunks()) {
        options.signal?.throwIfAborted();
        await file.writeFile(chunk);
        done += chunk.length;
        options.onProgress?.(done, total);
      }
      await file.writeFile(new Uint8Array(aligned(tensor.bytes) - tensor.bytes));
    }
    await file.sync();
    await file.close();
    await rename(unfinished, output);
  } finally {
    await file.close();
    await rm(unfinished, { force: true });
  }
}

async function storedTensors(folder: string): Promise<StoredTensor[]> {
  const names = (await readdir(folder)).filter(isWeightsFile).sort();
  if (names.length === 0) throw cannotConvert("it has no model.safetensors");
  return (await Promise.all(names.map((name) => listTensors(join(folder, name))))).flat();
}

function valuesIn({ shape }: StoredTensor): number {
  return shape.reduce((product, size) => product * size, 1);
}

function planTensors(stored: StoredTensor[], recipe: Recipe, quantization: Quantization): OutputTensor[] {
  const computed = Object.entries(recipe.computed ?? {}).map(([name, values]): OutputTensor => {
    const bytes = new Uint8Array(values.buffer);
    return { name, shape: [values.length], type: GGMLQuantizationType.F32, bytes: bytes.length, chunks: () => [bytes] };
  });
  return computed.concat(
    stored.flatMap((tensor) => {
      const target = recipe.target(tensor.name);
      return target ? [converted(tensor, target, KEPT_AT_Q8.includes(target.name) ? "Q8_0" : quantization)] : [];
    }),
  );
}

function converted(tensor: StoredTensor, { name, headRows, exact }: Target, quantization: Quantization): OutputTensor {
  const { type, blockBytes, quantize } = QUANTIZATIONS[quantization];
  const weights = WEIGHT_TYPES.get(tensor.type);
  if (!weights) throw cannotConvert(`its weights are ${tensor.type}, not ${[...WEIGHT_TYPES.keys()].join(", ")}`);
  const { bytes: valueBytes, widen } = weights;
  const total = valuesIn(tensor);
  const columns = tensor.shape.at(-1) ?? 1;
  const step = Math.min(total, columns * (headRows ?? Math.ceil(VALUES_PER_CHUNK / columns)));
  if (total * valueBytes !== tensor.bytes || (headRows && total % (columns * headRows) !== 0)) {
    throw cannotConvert(`its tensor ${tensor.name} has the wrong size`);
  }
  const quantized = !exact && tensor.shape.length === 2 && columns % BLOCK_VALUES === 0;

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const raw = new Uint8Array(step * valueBytes);
    const floats = new Float32Array(step);
    const blocks = new Int8Array(quantized ? (step / BLOCK_VALUES) * blockBytes : 0);
    const file = await open(tensor.file);
    try {
      for (let done = 0; done < total; done += step) {
        const values = floats.subarray(0, Math.min(step, total - done));
        await file.read(raw, 0, values.length * valueBytes, tensor.start + done * valueBytes);
        widen(headRows ? interleaveHalves(raw, headRows) : raw.buffer, values);
        const result = quantized ? quantize(values, blocks) : values;
        yield new Uint8Array(result.buffer, 0, result.byteLength);
      }
    } finally {
      await file.close();
    }
  }
  return quantized
    ? { name, shape: tensor.shape, type, bytes: (total / BLOCK_VALUES) * blockBytes, chunks }
    : { name, shape: tensor.shape, type: GGMLQuantizationType.F32, bytes: total * 4, chunks };
}

/** Rows 0 1 2 3 4 5 become 0 3 1 4 2 5. */
function interleaveHalves(head: Uint8Array, rows: number): ArrayBuffer {
  const result = new Uint8Array(head.length);
  const width = head.length / rows;
  for (let row = 0; row < rows; row++) {
    const from = ((row % 2) * (rows / 2) + (row >> 1)) * width;
    result.set(head.subarray(from, from + width), row * width);
  }
  return result.buffer;
}

async function headerOf(recipe: Recipe, tensors: OutputTensor[], quantization: Quantization): Promise<Uint8Array> {
  let offset = 0;
  const directory = new Blob(
    tensors.map(({ name, shape, type, bytes }) => {
      const entry = Buffer.alloc(8 + name.length + 4 + shape.length * 8 + 4 + 8);
      let at = entry.writeBigUInt64LE(BigInt(name.length));
      at = entry.writeUInt32LE(shape.length, at + entry.write(name, at));
      for (const size of shape.toReversed()) at = entry.writeBigUInt64LE(BigInt(size), at);
      entry.writeBigUInt64LE(BigInt(offset), entry.writeUInt32LE(type, at));
      offset += aligned(bytes);
      return entry;
    }),
  );
  const metadata = {
    version: field.whole(3),
    tensor_count: { type: GGUFValueType.UINT64, value: BigInt(tensors.length) },
    ...Object.fromEntries(Object.entries(recipe.metadata).filter(([, value]) => value)),
    "general.file_type": field.whole(QUANTIZATIONS[quantization].fileType),
    "general.quantization_version": field.whole(2),
  };
  const header = await buildGgufHeader(directory, metadata as unknown as GGUFTypedMetadata, {
    littleEndian: true,
    tensorInfoByteRange: [0, directory.size],
    alignment: ALIGNMENT,
  });
  return new Uint8Array(await header.arrayBuffer());
}

function aligned(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}
