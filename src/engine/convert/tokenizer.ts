import * as v from "valibot";
import { type Field, field } from "./recipe.js";
import { cannotConvert, readJson, readText } from "./safetensors.js";

const TokenizerFile = v.object({
  added_tokens: v.optional(v.array(v.object({ id: v.number(), content: v.string(), special: v.boolean() })), []),
  normalizer: v.optional(v.unknown()),
  pre_tokenizer: v.optional(v.unknown()),
  post_processor: v.optional(v.unknown()),
  model: v.object({
    type: v.picklist(["BPE", "WordPiece"]),
    // Valibot's own record would leave out tokens such as "constructor".
    vocab: v.custom<Record<string, number>>((vocab) => typeof vocab === "object" && vocab !== null),
    merges: v.optional(v.array(v.union([v.string(), v.tuple([v.string(), v.string()])])), []),
    byte_fallback: v.nullish(v.boolean()),
  }),
});
type TokenizerFile = v.InferOutput<typeof TokenizerFile>;

const TokenName = v.nullish(v.union([v.string(), v.object({ content: v.string() })]));
const TokenizerConfig = v.object({
  bos_token: TokenName,
  eos_token: TokenName,
  unk_token: TokenName,
  pad_token: TokenName,
  cls_token: TokenName,
  sep_token: TokenName,
  add_bos_token: v.nullish(v.boolean()),
  chat_template: v.nullish(v.union([v.string(), v.array(v.object({ name: v.string(), template: v.string() }))])),
});

const KIND = { normal: 1, control: 3, added: 4, unused: 5, byte: 6 };

const LLAMA_3_PATTERN = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
/** llama.cpp has each way of splitting text built in, by name. A wrong name gives wrong tokens and no error. */
const SPLITTERS: Record<string, string> = {
  ByteLevel: "gpt-2",
  "Digits ByteLevel": "smollm",
  [`${LLAMA_3_PATTERN} ByteLevel`]: "llama-bpe",
  [`${LLAMA_3_PATTERN.replace("{1,3}", "")} ByteLevel`]: "qwen2",
};
const Splitter = v.object({ type: v.string(), pattern: v.optional(v.object({ Regex: v.optional(v.string()) })) });
const Splitters = v.object({ pretokenizers: v.array(Splitter) });

/** The `tokenizer.*` fields of a GGUF file, for a model with `size` rows of embeddings. */
export async function tokenizerFields(folder: string, size: number): Promise<Record<string, Field | undefined>> {
  const file = await readJson(folder, "tokenizer.json", TokenizerFile);
  const config = await readJson(folder, "tokenizer_config.json", TokenizerConfig);
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const kinds = tokens.map(() => KIND.unused);
  function place(id: number, token: string, kind: number): void {
    if (tokens[id] === undefined) throw cannotConvert("its tokenizer has more tokens than its weights");
    tokens[id] = token;
    kinds[id] = kind;
  }
  for (const [token, id] of Object.entries(file.model.vocab)) {
    const isByte = file.model.byte_fallback && /^<0x[0-9A-F]{2}>$/.test(token);
    place(id, file.model.type === "WordPiece" ? markWordStart(token) : token, isByte ? KIND.byte : KIND.normal);
  }
  for (const { id, content, special } of file.added_tokens) place(id, content, special ? KIND.control : KIND.added);

  function idOf(name: v.InferOutput<typeof TokenName>): Field | undefined {
    const id = name ? tokens.indexOf(typeof name === "string" ? name : name.content) : -1;
    return id < 0 ? undefined : field.whole(id);
  }
  const listed = config.chat_template;
  const template =
    (await readText(folder, "chat_template.jinja")) ??
    (Array.isArray(listed) ? listed.find(({ name }) => name === "default")?.template : listed);
  const addsTokens = JSON.stringify(file.post_processor ?? "").includes('"SpecialToken"');
  return {
    ...algorithmFields(file, tokens),
    "tokenizer.ggml.tokens": field.texts(tokens),
    "tokenizer.ggml.token_type": field.wholes(kinds),
    "tokenizer.ggml.bos_token_id": idOf(config.bos_token ?? config.cls_token),
    "tokenizer.ggml.eos_token_id": idOf(config.eos_token ?? config.sep_token),
    "tokenizer.ggml.seperator_token_id": idOf(config.sep_token),
    "tokenizer.ggml.unknown_token_id": idOf(config.unk_token),
    "tokenizer.ggml.padding_token_id": idOf(config.pad_token),
    "tokenizer.ggml.add_bos_token": field.flag(config.add_bos_token ?? addsTokens),
    "tokenizer.chat_template": template ? field.text(template) : undefined,
  };
}

function algorithmFields(file: TokenizerFile, tokens: string[]): Record<string, Field> {
  if (file.model.type === "WordPiece") {
    if (!v.is(v.object({ lowercase: v.literal(true) }), file.normalizer)) {
      throw cannotConvert("its tokenizer tells capitals from small letters");
    }
    return { "tokenizer.ggml.model": field.text("bert") };
  }
  const merges = file.model.merges.map((merge) => (typeof merge === "string" ? merge : merge.join(" ")));
  if (file.model.byte_fallback) {
    // SentencePiece joins the pair with the best score first, which is the order of the merges.
    const ranks = new Map(merges.map((merge, rank) => [merge.replace(" ", ""), rank] as const).reverse());
    const scores = tokens.map((token) => -(ranks.get(token) ?? merges.length));
    return { "tokenizer.ggml.model": field.text("llama"), "tokenizer.ggml.scores": field.reals(scores) };
  }
  const steps = v.is(Splitters, file.pre_tokenizer) ? file.pre_tokenizer.pretokenizers : [file.pre_tokenizer];
  const described = steps.map((step) => (v.is(Splitter, step) ? (step.pattern?.Regex ?? step.type) : "")).join(" ");
  const splitter = Object.hasOwn(SPLITTERS, described) && SPLITTERS[described];
  if (!splitter) throw cannotConvert("its tokenizer splits text in a way that Cinch does not know");
  return {
    "tokenizer.ggml.model": field.text("gpt2"),
    "tokenizer.ggml.pre": field.text(splitter),
    "tokenizer.ggml.merges": field.texts(merges),
  };
}

/** WordPiece marks the pieces that continue a word; llama.cpp marks those that start one. */
function markWordStart(token: string): string {
  if (/^\[.*\]$/.test(token)) return token;
  return token.startsWith("##") ? token.slice(2) : `\u2581${token}`;
}
