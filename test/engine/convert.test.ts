import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromHalf, toHalf, toQ4, toQ8 } from "../../src/engine/convert/numbers.js";
import { convertToGguf } from "../../src/engine/convert/to-gguf.js";
import { readGguf } from "./read-gguf.js";
import { type Files, folderWith } from "./support.js";
import { LLAMA_TENSORS, safetensors, tensor, tinyLlama } from "./tiny-model.js";

async function convert(files: Files) {
  const output = join(folderWith(), "model.gguf");
  await convertToGguf(folderWith(files), output);
  return readGguf(output);
}

function expectClose(actual: Float32Array, expected: ArrayLike<number>) {
  expect(actual.length).toBe(expected.length);
  expect(actual.reduce((worst, value, at) => Math.max(worst, Math.abs(value - expected[at])), 0)).toBeLessThan(0.005);
}

test("every 16-bit float survives a round trip, and a tie goes to the even one", () => {
  for (let bits = 0; bits < 0x7bff; bits++) {
    const tie = (fromHalf(bits) + fromHalf(bits + 1)) / 2;
    if (toHalf(fromHalf(bits)) !== bits || toHalf(tie) !== bits + (bits % 2)) expect.fail(`bits ${bits}`);
  }
  expect([toHalf(1), toHalf(1e-10), toHalf(1e6)]).toEqual([0x3c00, 0, 0x7c00]);
});

test("quantizing rounds halves away from zero", () => {
  const values = new Float32Array(32);
  values.set([127, 0.5, -0.5, 1.49, -1.49, -2.5, -127]);
  expect([...toQ8(values, new Int8Array(34)).subarray(0, 10)]).toEqual([0, 0x3c, 127, 1, -1, 1, -1, -3, -127, 0]);
});

test("a quantized value is within half a step of the original", () => {
  const block = fc.float32Array({ minLength: 32, maxLength: 32, min: -100, max: 100, noNaN: true });
  const holds = fc.property(block, (values) => {
    const step = Math.max(...values.map(Math.abs)) / 127;
    const bytes = toQ8(values, new Int8Array(34));
    return values.every((value, at) => Math.abs(bytes[at + 2] * step - value) <= step * 0.501 + 1e-30);
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});

test.each(["BF16", "F16", "F32"])("converts %s weights", async (dtype) => {
  const model = await convert({ ...tinyLlama(), "model.safetensors": safetensors(LLAMA_TENSORS, dtype) });
  expect(model.tensors.size).toBe(11);
  expect(model.tensors.get("blk.0.ffn_up.weight")).toMatchObject({ shape: [32n, 40n], dtype: 8 });
  expectClose(await model.values("blk.0.ffn_up.weight"), tensor(40, 32).values);
  expect(await model.values("output_norm.weight")).toEqual(
    tensor(32).values.map((value) => (dtype === "F16" ? value + 0 : value)),
  );
  // Its rows are no multiple of a block.
  expect(model.tensors.get("blk.0.ffn_down.weight")?.dtype).toBe(0);
});

test("interleaves the halves of each query and key head, and no others", async () => {
  const model = await convert(tinyLlama());
  const reordered = (rows: number) =>
    Array.from({ length: rows }, (_, row) => row - (row % 8) + [0, 4, 1, 5, 2, 6, 3, 7][row % 8]).flatMap((row) => [
      ...tensor(rows, 32).values.subarray(row * 32, row * 32 + 32),
    ]);
  expectClose(await model.values("blk.0.attn_q.weight"), reordered(32));
  expectClose(await model.values("blk.0.attn_k.weight"), reordered(8));
  expectClose(await model.values("blk.0.attn_v.weight"), tensor(8, 32).values);
});

test("Q4_0 holds each value within a step, and keeps the embeddings at Q8_0", async () => {
  const block = fc.float32Array({ minLength: 32, maxLength: 32, min: -100, max: 100, noNaN: true });
  const holds = fc.property(block, (values) => {
    const bytes = Buffer.from(toQ4(values, new Int8Array(18)));
    const step = fromHalf(bytes.readUInt16LE());
    const stored = (at: number) => ((bytes[2 + (at % 16)] >> (at < 16 ? 0 : 4)) & 15) - 8;
    return values.every((value, at) => Math.abs(stored(at) * step - value) <= Math.abs(step) * 1.01 + 1e-6);
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
  const output = join(folderWith(), "model.gguf");
  await convertToGguf(folderWith(tinyLlama()), output, { quantization: "Q4_0" });
  const { tensors } = await readGguf(output);
  expect({
    up: tensors.get("blk.0.ffn_up.weight")?.dtype,
    embeddings: tensors.get("token_embd.weight")?.dtype,
  }).toEqual({ up: 2, embeddings: 8 });
});

test.each(["qwen2", "qwen3"])("leaves the heads of %s as they are, with their biases and norms", async (model_type) => {
  const own = {
    "model.layers.0.self_attn.q_proj.bias": tensor(32),
    "model.layers.0.self_attn.k_norm.weight": tensor(8),
  };
  const model = await convert({
    ...tinyLlama({ model_type }),
    "model.safetensors": safetensors({ ...LLAMA_TENSORS, ...own }),
  });
  expectClose(await model.values("blk.0.attn_q.weight"), tensor(32, 32).values);
  expectClose(await model.values("blk.0.attn_q.bias"), tensor(32).values);
  expectClose(await model.values("blk.0.attn_k_norm.weight"), tensor(8).values);
  expect(model.metadata).toMatchObject({ "general.architecture": model_type, [`${model_type}.block_count`]: 1 });
});

test("passes on Granite's scales", async () => {
  const scales = { attention_multiplier: 0.5, embedding_multiplier: 12, residual_multiplier: 0.25, logits_scaling: 8 };
  expect((await convert(tinyLlama({ model_type: "granite", ...scales }))).metadata).toMatchObject({
    "granite.attention.scale": 0.5,
    "granite.embedding_scale": 12,
    "granite.residual_scale": 0.25,
    "granite.logit_scale": 8,
  });
});

test("reads shards, and a tensor larger than one chunk", async () => {
  const { "model.safetensors": _, ...files } = tinyLlama();
  const large = tensor(20_000, 32);
  const model = await convert({
    ...files,
    "model-00001-of-00002.safetensors": safetensors(LLAMA_TENSORS),
    "model-00002-of-00002.safetensors": safetensors({ "lm_head.weight": large }),
  });
  expectClose(await model.values("output.weight"), large.values);
});

test("describes the model and its tokenizer, from files saved with a byte order mark too", async () => {
  const files = tinyLlama();
  const { metadata } = await convert({ ...files, "config.json": `\ufeff${files["config.json"]}` });
  expect(metadata).toMatchObject({
    "general.architecture": "llama",
    "llama.context_length": 512,
    "llama.attention.head_count_kv": 1,
    "llama.rope.dimension_count": 8,
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": ["a", "b", "ab", "constructor", "prototype", "<|im_end|>", "[PAD6]", "[PAD7]"],
    "tokenizer.ggml.token_type": [1, 1, 1, 1, 1, 3, 5, 5],
    "tokenizer.ggml.merges": ["a b"],
    "tokenizer.ggml.eos_token_id": 5,
    "tokenizer.ggml.add_bos_token": false,
    "tokenizer.chat_template": "{{ messages }}",
  });
});

test("scores a SentencePiece vocabulary by its merges", async () => {
  const vocab = { "<0x0A>": 0, a: 1, b: 2, ba: 3, ab: 4 };
  const { metadata } = await convert(
    tinyLlama({}, { model: { type: "BPE", byte_fallback: true, vocab, merges: ["a b", "b a"] } }),
  );
  const scores = metadata["tokenizer.ggml.scores"] as number[];
  expect(scores[4]).toBeGreaterThan(scores[3]);
  expect(metadata).toMatchObject({
    "tokenizer.ggml.model": "llama",
    "tokenizer.ggml.token_type": [6, 1, 1, 1, 1, 3, 5, 5],
  });
});

test("works out Llama 3's rope factors", async () => {
  const rope_scaling = {
    rope_type: "llama3",
    factor: 8,
    low_freq_factor: 1,
    high_freq_factor: 4,
    original_max_position_embeddings: 8192,
  };
  const model = await convert(tinyLlama({ rope_theta: 500_000, rope_scaling }));
  expectClose(await model.values("rope_freqs.weight"), [1, 1, 2.6945, 8]);
});

test("converts a BERT embedding model", async () => {
  const model = await convert({
    ...tinyLlama(
      { model_type: "bert", type_vocab_size: 2, layer_norm_eps: 1e-12 },
      { normalizer: { lowercase: true }, model: { type: "WordPiece", vocab: { "[CLS]": 0, cat: 1, "##s": 2 } } },
    ),
    "1_Pooling/config.json": '{"pooling_mode_cls_token":true}',
    "model.safetensors": safetensors({
      "embeddings.position_embeddings.weight": tensor(4, 32),
      "encoder.layer.11.output.dense.bias": tensor(32),
      "pooler.dense.weight": tensor(32, 32),
    }),
  });
  expect([...model.tensors.values()].map(({ name, dtype }) => [name, dtype])).toEqual([
    ["position_embd.weight", 0],
    ["blk.11.ffn_down.bias", 0],
  ]);
  expect((model.metadata["tokenizer.ggml.tokens"] as string[]).slice(0, 3)).toEqual(["[CLS]", "▁cat", "s"]);
  expect(model.metadata["bert.pooling_type"]).toBe(2);
});

test.each<[RegExp, Files]>([
  [/architecture is mamba/, tinyLlama({ model_type: "mamba" })],
  [/no usable use_sliding_window/, tinyLlama({ model_type: "qwen2", use_sliding_window: true })],
  [/no usable no_rope_layer_interval/, tinyLlama({ model_type: "smollm3", no_rope_layer_interval: 3 })],
  [/no usable hidden_size/, tinyLlama({ hidden_size: "big" })],
  [/rope scaling/, tinyLlama({ rope_scaling: { type: "yarn" } })],
  [/splits text/, tinyLlama({}, { pre_tokenizer: { type: "Whitespace" } })],
  [/more tokens than/, tinyLlama({ vocab_size: 2 })],
  [/no config.json/, {}],
  [/not a safetensors file/, { ...tinyLlama(), "model.safetensors": "version https://git-lfs.github.com/spec/v1" }],
  [/cut short/, { ...tinyLlama(), "model.safetensors": safetensors(LLAMA_TENSORS).subarray(0, -1) }],
  [/weights are I8/, { ...tinyLlama(), "model.safetensors": safetensors(LLAMA_TENSORS, "I8") }],
  [/vision.weight is unknown/, { ...tinyLlama(), "model.safetensors": safetensors({ "vision.weight": tensor(32) }) }],
])("refuses a model that it would get wrong: %s", async (message, files) => {
  await expect(convert(files)).rejects.toMatchObject({ code: "unsupported", message: expect.stringMatching(message) });
});

test("a cancelled conversion leaves nothing", async () => {
  const [output, stop] = [folderWith(), new AbortController()];
  const options = { signal: stop.signal, onProgress: () => stop.abort(new Error("stop")) };
  await expect(convertToGguf(folderWith(tinyLlama()), join(output, "model.gguf"), options)).rejects.toThrow("stop");
  expect(readdirSync(output)).toEqual([]);
});
