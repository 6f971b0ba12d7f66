import * as v from "valibot";
import { type Field, field, type Recipe, renamed } from "./recipe.js";
import { cannotConvert, readJson } from "./safetensors.js";
import { tokenizerFields } from "./tokenizer.js";

const RopeScaling = v.object({
  rope_type: v.literal("llama3"),
  factor: v.number(),
  low_freq_factor: v.number(),
  high_freq_factor: v.number(),
  original_max_position_embeddings: v.number(),
});
const Rope = v.nullish(v.looseObject({ rope_type: v.optional(v.string()), rope_theta: v.optional(v.number()) }));
const Config = v.object({
  vocab_size: v.number(),
  hidden_size: v.number(),
  intermediate_size: v.number(),
  num_hidden_layers: v.number(),
  num_attention_heads: v.number(),
  num_key_value_heads: v.nullish(v.number()),
  head_dim: v.nullish(v.number()),
  max_position_embeddings: v.number(),
  rms_norm_eps: v.number(),
  rope_theta: v.optional(v.number(), 10_000),
  rope_scaling: Rope,
  rope_parameters: Rope,
  use_sliding_window: v.nullish(v.literal(false)),
});

interface Family {
  /** llama.cpp rotates the two halves of a head as they are stored, where it otherwise wants neighbouring rows. */
  rotatesHalves?: boolean;
  /** Reads the fields that only this family has from its configuration. */
  own?: v.GenericSchema<unknown, Record<string, Field>>;
}

const Granite = v.pipe(
  v.object({
    attention_multiplier: v.number(),
    embedding_multiplier: v.number(),
    residual_multiplier: v.number(),
    logits_scaling: v.number(),
  }),
  v.transform((config) => ({
    "attention.scale": field.real(config.attention_multiplier),
    embedding_scale: field.real(config.embedding_multiplier),
    residual_scale: field.real(config.residual_multiplier),
    logit_scale: field.real(config.logits_scaling),
  })),
);
/** llama.cpp leaves every fourth layer unrotated, and has no field for another interval. */
const SmolLm3 = v.pipe(
  v.object({ no_rope_layer_interval: v.literal(4) }),
  v.transform(() => ({})),
);

/** The architectures that are shaped like Llama. Each has the same name in `config.json` and in GGUF. */
export const LLAMA_FAMILIES: Readonly<Record<string, Family>> = {
  llama: {},
  qwen2: { rotatesHalves: true },
  qwen3: { rotatesHalves: true },
  granite: { own: Granite },
  smollm3: { own: SmolLm3 },
};

const NAMES = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  lm_head: "output",
  "model.layers.#.input_layernorm": "blk.#.attn_norm",
  "model.layers.#.self_attn.q_proj": "blk.#.attn_q",
  "model.layers.#.self_attn.k_proj": "blk.#.attn_k",
  "model.layers.#.self_attn.v_proj": "blk.#.attn_v",
  "model.layers.#.self_attn.q_norm": "blk.#.attn_q_norm",
  "model.layers.#.self_attn.k_norm": "blk.#.attn_k_norm",
  "model.layers.#.self_attn.o_proj": "blk.#.attn_output",
  "model.layers.#.post_attention_layernorm": "blk.#.ffn_norm",
  "model.layers.#.mlp.gate_proj": "blk.#.ffn_gate",
  "model.layers.#.mlp.up_proj": "blk.#.ffn_up",
  "model.layers.#.mlp.down_proj": "blk.#.ffn_down",
};

export async function llamaRecipe(folder: string, architecture: string): Promise<Recipe> {
  const { rotatesHalves, own } = LLAMA_FAMILIES[architecture] ?? {};
  const config = await readJson(folder, "config.json", Config);
  const headRows = config.head_dim ?? config.hidden_size / config.num_attention_heads;
  const rope = config.rope_parameters ?? config.rope_scaling;
  const theta = rope?.rope_theta ?? config.rope_theta;
  const isScaled = v.is(RopeScaling, rope);
  if (rope && !isScaled && rope.rope_type !== "default") throw cannotConvert("its kind of rope scaling is unknown");
  const fields = {
    vocab_size: field.whole(config.vocab_size),
    context_length: field.whole(config.max_position_embeddings),
    embedding_length: field.whole(config.hidden_size),
    feed_forward_length: field.whole(config.intermediate_size),
    block_count: field.whole(config.num_hidden_layers),
    "attention.head_count": field.whole(config.num_attention_heads),
    "attention.head_count_kv": field.whole(config.num_key_value_heads ?? config.num_attention_heads),
    "attention.key_length": field.whole(headRows),
    "attention.value_length": field.whole(headRows),
    "attention.layer_norm_rms_epsilon": field.real(config.rms_norm_eps),
    "rope.dimension_count": field.whole(headRows),
    "rope.freq_base": field.real(theta),
    ...(own && (await readJson(folder, "config.json", own))),
  };
  return {
    metadata: {
      "general.architecture": field.text(architecture),
      ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [`${architecture}.${key}`, value])),
      ...(await tokenizerFields(folder, config.vocab_size)),
    },
    computed: isScaled ? { "rope_freqs.weight": ropeFactors(rope, theta, headRows) } : undefined,
    target(original) {
      if (original.endsWith(".rotary_emb.inv_freq")) return undefined;
      const name = renamed(original, NAMES);
      // A bias would have to be reordered with its rows.
      if (!name || (name.endsWith(".bias") && !rotatesHalves)) throw cannotConvert(`its tensor ${original} is unknown`);
      return /\.attn_[qk]\./.test(name) && !rotatesHalves ? { name, headRows } : { name };
    },
  };
}

/** Llama 3 slows its long wavelengths by `factor`, leaves the short ones alone, and blends those between. */
function ropeFactors(scaling: v.InferOutput<typeof RopeScaling>, theta: number, headRows: number): Float32Array {
  const { factor, low_freq_factor: low, high_freq_factor: high } = scaling;
  return Float32Array.from({ length: headRows / 2 }, (_, pair) => {
    const turns = scaling.original_max_position_embeddings / (2 * Math.PI * theta ** ((2 * pair) / headRows));
    const kept = Math.min(1, Math.max(0, (turns - low) / (high - low)));
    return 1 / ((1 - kept) / factor + kept);
  });
}
