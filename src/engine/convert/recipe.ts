import { GGUFValueType } from "@huggingface/gguf";

export interface Field {
  type: GGUFValueType;
  subType?: GGUFValueType;
  value: string | number | boolean | string[] | number[];
}

export interface Target {
  name: string;
  /** Rows come in heads of this many, whose two halves llama.cpp wants interleaved. */
  headRows?: number;
  /** The engine needs it as 32-bit floats. */
  exact?: boolean;
}

/** How one architecture's files become GGUF. */
export interface Recipe {
  metadata: Record<string, Field | undefined>;
  /** What a tensor becomes. Nothing, for one that the engine does without. Throws for one that is unknown. */
  target(name: string): Target | undefined;
  /** Tensors that GGUF stores and the original works out. */
  computed?: Record<string, Float32Array>;
}

export const field = {
  text: (value: string): Field => ({ type: GGUFValueType.STRING, value }),
  whole: (value: number): Field => ({ type: GGUFValueType.UINT32, value }),
  real: (value: number): Field => ({ type: GGUFValueType.FLOAT32, value }),
  flag: (value: boolean): Field => ({ type: GGUFValueType.BOOL, value }),
  texts: (value: string[]): Field => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.STRING, value }),
  wholes: (value: number[]): Field => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.INT32, value }),
  reals: (value: number[]): Field => ({ type: GGUFValueType.ARRAY, subType: GGUFValueType.FLOAT32, value }),
};

/** Looks up `a.3.b.weight` in a table keyed by `a.#.b`, and puts the layer and the ending back. */
export function renamed(name: string, table: Readonly<Record<string, string>>): string | undefined {
  const [, stem = "", ending] = /^(.*)\.(weight|bias)$/.exec(name) ?? [];
  const layer = /\.(\d+)\./.exec(stem)?.[1] ?? "";
  const key = stem.replace(`.${layer}.`, ".#.");
  return Object.hasOwn(table, key) ? `${table[key]?.replace("#", layer)}.${ending}` : undefined;
}
