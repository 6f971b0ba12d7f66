import type { Embedder } from "../core/model.js";

/** A deterministic embedder for tests: texts are close when they share words. */
export function wordEmbedder(dimensions = 256): Embedder {
  return {
    id: `words-${dimensions}`,
    async embed(texts) {
      return texts.map((text) => {
        const vector = new Array<number>(dimensions).fill(0);
        for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []) {
          const hash = [...word].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5);
          const index = (hash >>> 8) % dimensions;
          vector[index] = (vector[index] ?? 0) + 1;
        }
        const length = Math.hypot(...vector) || 1;
        return vector.map((value) => value / length);
      });
    },
  };
}
