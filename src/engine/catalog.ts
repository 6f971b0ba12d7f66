import type { HubFile } from "./hub.js";

/** A model that Cinch knows by a short name. */
export interface KnownModel {
  name: string;
  /** As `--model` would take it. */
  source: string;
  /** Roughly what is downloaded, so that the user can be asked before the hub is. */
  bytes: number;
  /** It is the default on a machine with this much memory. */
  defaultFromGiB?: number;
  /** It is never downloaded unless it is named. Once it is there, it counts as a default. */
  isOnlyByName?: boolean;
  caveat?: string;
  /** Without these, the files are checked against the hashes that the hub reports. */
  pinned?: { revision: string; files: HubFile[] };
}

type Pin = [path: string, size: number, sha256: string];

function pinned(revision: string, pins: Pin[]): Pick<KnownModel, "bytes" | "pinned"> {
  const files = pins.map(([path, size, digest]): HubFile => ({ path, size, digest, algorithm: "sha256" }));
  return { bytes: files.reduce((sum, { size }) => sum + size, 0), pinned: { revision, files } };
}

const SMOLLM2_TOKENIZER: Pin[] = [
  ["tokenizer.json", 2_104_556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"],
  ["tokenizer_config.json", 3764, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"],
];

/** It solved the most tasks, of the models that docs/evaluation.md compares on this engine. */
const SMOLLM3: KnownModel = {
  name: "smollm3-3b",
  source: "HuggingFaceTB/SmolLM3-3B",
  defaultFromGiB: 5,
  caveat: "suits small tasks only",
  ...pinned("fcdab600285a1a9288ed2b08a38e2499bb9cca79", [
    ["config.json", 1915, "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"],
    ["tokenizer.json", 17_208_819, "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"],
    ["tokenizer_config.json", 50_387, "59a64b39f05ee0acf7479bbccf99a44d9e481c1a4a494eb03838ae3c35eb29be"],
    ["chat_template.jinja", 5572, "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39"],
    [
      "model-00001-of-00002.safetensors",
      4_966_315_264,
      "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
    ],
    [
      "model-00002-of-00002.safetensors",
      1_183_919_744,
      "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
    ],
  ]),
};

const SMOLLM2: KnownModel = {
  name: "smollm2-1.7b",
  source: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
  defaultFromGiB: 0,
  caveat: "suits small tasks only",
  ...pinned("31b70e2e869a7173562077fd711b654946d38674", [
    ["config.json", 908, "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"],
    ...SMOLLM2_TOKENIZER,
    ["model.safetensors", 3_422_777_952, "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"],
  ]),
};

export const EMBEDDING_MODEL: KnownModel = {
  name: "all-minilm-l6-v2",
  source: "sentence-transformers/all-MiniLM-L6-v2",
  ...pinned("1110a243fdf4706b3f48f1d95db1a4f5529b4d41", [
    ["config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"],
    ["tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"],
    ["tokenizer_config.json", 350, "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"],
    ["model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"],
  ]),
};

/** The defaults come first, best first. */
export const KNOWN_MODELS: readonly KnownModel[] = [
  {
    name: "qwen3-coder-30b",
    source: "unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF:Q4_K_M",
    bytes: 18.6e9,
    defaultFromGiB: 30,
  },
  {
    name: "qwen3-4b",
    source: "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M",
    bytes: 2.5e9,
    defaultFromGiB: 7,
    isOnlyByName: true,
  },
  SMOLLM3,
  SMOLLM2,
  {
    name: "smollm2-135m",
    source: "HuggingFaceTB/SmolLM2-135M-Instruct",
    caveat: "is too small for real work",
    ...pinned("12fd25f77366fa6b3b4b768ec3050bf629380bac", [
      ["config.json", 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"],
      ...SMOLLM2_TOKENIZER,
      ["model.safetensors", 269_060_552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"],
    ]),
  },
  EMBEDDING_MODEL,
];

export function knownModel(given: string): KnownModel | undefined {
  const wanted = given.toLowerCase();
  return KNOWN_MODELS.find(({ name, source }) => name === wanted || source.toLowerCase() === wanted);
}

/** The defaults that fit in this much memory, best first. */
export function defaultModels(memoryBytes: number): KnownModel[] {
  return KNOWN_MODELS.filter(({ defaultFromGiB }) => (defaultFromGiB ?? Number.NaN) * 2 ** 30 <= memoryBytes);
}
