// Stands in for node-llama-cpp. A token is a byte, or one of the special tokens; the model file is a JSON script.
import { readFileSync, writeFileSync } from "node:fs";

const SPECIAL = ["<s>", "<|im_start|>", "<|im_end|>"];
const END = 258;
const ggml = { tokens: SPECIAL, token_type: [3, 3, 3] };
const CHATML =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}" +
  "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

// The test runner and Node each load this module, so what it records is kept where both find it.
globalThis.fakeEngine ??= { loads: 0, disposals: 0, read: 0, batches: 0, evaluations: [] };
export const seen = globalThis.fakeEngine;

export const vocabulary = {
  tokens: { bos: 256, bosString: "<s>", eosString: "<|im_end|>", shouldPrependBosToken: false },
  fileInfo: { metadata: { tokenizer: { ggml } } },
  isEogToken: (token) => token === END,
  tokenize: (text, special) =>
    text
      .split(/(<s>|<\|im_start\|>|<\|im_end\|>)/)
      .flatMap((piece) =>
        special && SPECIAL.includes(piece) ? [256 + SPECIAL.indexOf(piece)] : [...Buffer.from(piece)],
      ),
  detokenize: (tokens) =>
    Buffer.concat(tokens.map((token) => Buffer.from(token > 255 ? `«${SPECIAL[token - 256]}»` : [token]))).toString(),
};

export class LlamaGrammarEvaluationState {
  constructor({ grammar }) {
    this.grammar = grammar.grammar;
  }
}

/** `writing.script` is the prompt with the whole of the reply that is being written. */
function sequenceOf(contextSize, replies, writing) {
  let tokens = [];
  function take(more) {
    if (tokens.length + more.length >= contextSize) throw new Error("The context would shift.");
    tokens.push(...more);
    seen.read += more.length;
    return new Promise(setImmediate);
  }
  function begin(last, options) {
    const prompt = [...tokens, last];
    if (prompt.length > writing.promptLength && prompt.every((token, at) => token === writing.script[at])) return;
    seen.evaluations.push({ ...options, prompt: vocabulary.detokenize(prompt) });
    writing.script = [...prompt, ...Buffer.from(replies.shift() ?? "ok")];
    writing.promptLength = prompt.length;
  }
  return {
    contextSize,
    get nextTokenIndex() {
      return tokens.length;
    },
    get contextTokens() {
      return [...tokens];
    },
    async adaptStateToTokens(wanted) {
      const different = tokens.findIndex((token, index) => token !== wanted[index]);
      if (different >= 0) tokens.length = different;
    },
    evaluateWithoutGeneratingNewTokens: take,
    async controlledEvaluate(input) {
      const start = tokens.length;
      begin(input[0][0], input[0][1].generateNext.options);
      seen.batches++;
      await take(input.map(([token]) => token));
      // After a wrong guess a model goes on from the guess, which must never reach the reply.
      const follows = (end) => tokens.slice(0, end).every((token, at) => token === writing.script[at]);
      return input.map((_, at) => ({
        next: { token: follows(start + at + 1) ? (writing.script[start + at + 1] ?? END) : 63 },
      }));
    },
    async *evaluate([last], options) {
      begin(last, options);
      seen.grammarFrom = options.grammarEvaluationState && vocabulary.detokenize([...tokens, last]);
      await take([last]);
      for (const byte of writing.script.slice(tokens.length)) {
        yield byte;
        await take([byte]);
      }
    },
    async saveStateToFile(file) {
      writeFileSync(file, JSON.stringify(tokens));
      return { fileSize: JSON.stringify(tokens).length };
    },
    async loadStateFromFile(file) {
      tokens = [];
      tokens = JSON.parse(readFileSync(file, "utf8"));
    },
  };
}

export const getModuleVersion = async () => seen.version ?? "1.0.0";

export async function getLlama({ logger }) {
  return {
    gpu: false,
    cpuMathCores: 2,
    createGrammar: async (options) => options,
    dispose: async () => void seen.disposals++,
    async loadModel({ modelPath }) {
      const text = readFileSync(modelPath, "utf8");
      const {
        replies = [],
        template = CHATML,
        window = 4096,
        memory = Infinity,
        broken,
      } = text.startsWith("GGUF") ? {} : JSON.parse(text);
      if (broken) {
        logger("error", broken);
        throw new Error("Failed to load model");
      }
      seen.loads++;
      const writing = { script: [], promptLength: Infinity };
      return {
        ...vocabulary,
        trainContextSize: window,
        fileInfo: { metadata: { tokenizer: { chat_template: template, ggml } } },
        fileInsights: { totalParameters: 1.7e9 },
        async createContext({ contextSize }) {
          if (contextSize > memory) throw new Error("Failed to create context");
          return { getSequence: () => sequenceOf(contextSize, replies, writing), dispose: async () => {} };
        },
        createEmbeddingContext: async () => ({ getEmbeddingFor: async (tokens) => ({ vector: [tokens.length, 1] }) }),
      };
    },
  };
}
