import * as v from "valibot";
import { field, type Recipe, renamed } from "./recipe.js";
import { cannotConvert, readJson } from "./safetensors.js";
import { tokenizerFields } from "./tokenizer.js";

const Config = v.object({
  vocab_size: v.number(),
  type_vocab_size: v.number(),
  hidden_size: v.number(),
  intermediate_size: v.number(),
  num_hidden_layers: v.number(),
  num_attention_heads: v.number(),
  max_position_embeddings: v.number(),
  layer_norm_eps: v.number(),
});
const Pooling = v.object({ pooling_mode_cls_token: v.optional(v.boolean()) });
const POOLING = { mean: 1, firstToken: 2 };

const NAMES = {
  "embeddings.word_embeddings": "token_embd",
  "embeddings.position_embeddings": "position_embd",
  "embeddings.token_type_embeddings": "token_types",
  "embeddings.LayerNorm": "token_embd_norm",
  "encoder.layer.#.attention.self.query": "blk.#.attn_q",
  "encoder.layer.#.attention.self.key": "blk.#.attn_k",
  "encoder.layer.#.attention.self.value": "blk.#.attn_v",
  "encoder.layer.#.attention.output.dense": "blk.#.attn_output",
  "encoder.layer.#.attention.output.LayerNorm": "blk.#.attn_output_norm",
  "encoder.layer.#.intermediate.dense": "blk.#.ffn_up",
  "encoder.layer.#.output.dense": "blk.#.ffn_down",
  "encoder.layer.#.output.LayerNorm": "blk.#.layer_output_norm",
};

/** For embedding models, such as all-MiniLM-L6-v2. */
export async function bertRecipe(folder: string): Promise<Recipe> {
  const config = await readJson(folder, "config.json", Config);
  const pooling = await readJson(folder, "1_Pooling/config.json", Pooling, "{}");
  return {
    metadata: {
      "general.architecture": field.text("bert"),
      "bert.context_length": field.whole(config.max_position_embeddings),
      "bert.embedding_length": field.whole(config.hidden_size),
      "bert.feed_forward_length": field.whole(config.intermediate_size),
      "bert.block_count": field.whole(config.num_hidden_layers),
      "bert.attention.head_count": field.whole(config.num_attention_heads),
      "bert.attention.layer_norm_epsilon": field.real(config.layer_norm_eps),
      "bert.attention.causal": field.flag(false),
      "bert.pooling_type": field.whole(pooling.pooling_mode_cls_token ? POOLING.firstToken : POOLING.mean),
      "tokenizer.ggml.token_type_count": field.whole(config.type_vocab_size),
      ...(await tokenizerFields(folder, config.vocab_size)),
    },
    target(original) {
      if (/^pooler\.|\.position_ids$/.test(original)) return undefined;
      const name = renamed(original, NAMES);
      if (!name) throw cannotConvert(`its tensor ${original} is unknown`);
      return { name, exact: /^(position_embd|token_types)\./.test(name) };
    },
  };
}
