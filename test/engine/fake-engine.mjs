// Stands in for node-llama-cpp. A token is a byte, or one of the special tokens; the model file is a JSON script.
import { readFileSync } from "node:fs";

const SPECIAL = ["<s>", "<|im_start|>", "<|im_end|>"];
const CHATML =
  "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}" +
  "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";

// The test runner and Node each load this module, so what it records is kept where both find it.
globalThis.fakeEngine ??= { loads: 0, disposals: 0, read: 0, evaluations: [] };
export const seen = globalThis.fakeEngine;

export const vocabulary = {
  tokens: { bos: 256, bosString: "<s>", eosString: "<|im_end|>", shouldPrependBosToken: false },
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

function sequenceOf(contextSize, replies) {
  const tokens = [];
  function take(more) {
    if (tokens.length + more.length >= contextSize) throw new Error("The context would shift.");
    tokens.push(...more);
    seen.read += more.length;
    return new Promise(setImmediate);
  }
  return {
    contextSize,
    get nextTokenIndex() {
      return tokens.length;
    },
    async adaptStateToTokens(wanted) {
      const different = tokens.findIndex((token, index) => token !== wanted[index]);
      if (different >= 0) tokens.length = different;
    },
    evaluateWithoutGeneratingNewTokens: take,
    async *evaluate(more, options) {
      await take(more);
      seen.evaluations.push({ ...options, prompt: vocabulary.detokenize(tokens) });
      for (const byte of Buffer.from(replies.shift() ?? "ok")) {
        yield byte;
        await take([byte]);
      }
    },
  };
}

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
        broken,
      } = text.startsWith("GGUF") ? {} : JSON.parse(text);
      if (broken) {
        logger("error", broken);
        throw new Error("Failed to load model");
      }
      seen.loads++;
      return {
        ...vocabulary,
        trainContextSize: window,
        fileInfo: { metadata: { tokenizer: { chat_template: template } } },
        fileInsights: { totalParameters: 1.7e9 },
        createContext: async ({ contextSize }) => ({
          getSequence: () => sequenceOf(contextSize.max ?? contextSize, replies),
        }),
        createEmbeddingContext: async () => ({ getEmbeddingFor: async (tokens) => ({ vector: [tokens.length, 1] }) }),
      };
    },
  };
}
