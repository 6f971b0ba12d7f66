import { toHalf } from "../../src/engine/convert/numbers.js";

export type Tensors = Record<string, { shape: number[]; values: Float32Array }>;

/** Multiples of 1/64 between -1 and 1, which every type of weight holds exactly. */
export function tensor(...shape: number[]) {
  const length = shape.reduce((product, size) => product * size);
  return { shape, values: Float32Array.from({ length }, (_, at) => Math.round(64 * Math.sin(at * at + length)) / 64) };
}

export function safetensors(tensors: Tensors, dtype = "BF16") {
  const encode = (values: Float32Array) => {
    if (dtype === "F32") return values;
    if (dtype === "F16") return Uint16Array.from(values, (value) => toHalf(Math.abs(value)) | (value < 0 ? 0x8000 : 0));
    return Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16);
  };
  const bodies: Buffer[] = [];
  let offset = 0;
  const entries = Object.entries(tensors).map(([name, { shape, values }]) => {
    const body = Buffer.from(encode(values).buffer);
    bodies.push(body);
    offset += body.length;
    return [name, { dtype, shape, data_offsets: [offset - body.length, offset] }];
  });
  const header = Buffer.from(JSON.stringify({ __metadata__: { format: "pt" }, ...Object.fromEntries(entries) }));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, ...bodies]);
}

export const LLAMA_TENSORS: Tensors = {
  "model.embed_tokens.weight": tensor(8, 32),
  "model.layers.0.input_layernorm.weight": tensor(32),
  "model.layers.0.self_attn.q_proj.weight": tensor(32, 32),
  "model.layers.0.self_attn.k_proj.weight": tensor(8, 32),
  "model.layers.0.self_attn.v_proj.weight": tensor(8, 32),
  "model.layers.0.self_attn.o_proj.weight": tensor(32, 32),
  "model.layers.0.post_attention_layernorm.weight": tensor(32),
  "model.layers.0.mlp.gate_proj.weight": tensor(40, 32),
  "model.layers.0.mlp.up_proj.weight": tensor(40, 32),
  "model.layers.0.mlp.down_proj.weight": tensor(32, 40),
  "model.norm.weight": tensor(32),
};

export function tinyLlama(config: object = {}, tokenizer: object = {}) {
  return {
    "config.json": JSON.stringify({
      architectures: ["LlamaForCausalLM"],
      model_type: "llama",
      vocab_size: 8,
      hidden_size: 32,
      intermediate_size: 40,
      num_hidden_layers: 1,
      num_attention_heads: 4,
      num_key_value_heads: 1,
      max_position_embeddings: 512,
      rms_norm_eps: 1e-5,
      ...config,
    }),
    "tokenizer.json": JSON.stringify({
      added_tokens: [{ id: 5, content: "<|im_end|>", special: true }],
      pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "Digits" }, { type: "ByteLevel" }] },
      model: { type: "BPE", vocab: { a: 0, b: 1, ab: 2, constructor: 3, prototype: 4 }, merges: [["a", "b"]] },
      ...tokenizer,
    }),
    "tokenizer_config.json": JSON.stringify({ eos_token: { content: "<|im_end|>" }, chat_template: "{{ messages }}" }),
    "model.safetensors": safetensors(LLAMA_TENSORS),
  };
}
