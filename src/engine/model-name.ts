import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { CinchError } from "../core/errors.js";
import { KNOWN_MODELS, type KnownModel, knownModel } from "./catalog.js";
import type { HubFile } from "./hub.js";

export interface HubSource {
  kind: "hub";
  name: string;
  repository: string;
  /** A quantization such as `Q8_0`, or the path of one file. */
  wanted?: string;
  known?: KnownModel;
}

export type ModelSource =
  | HubSource
  | { kind: "gguf"; name: string; path: string }
  /** `stamp` changes when a file in the folder does. */
  | { kind: "safetensors"; name: string; path: string; stamp: string };

const HUB_PREFIX = /^(hf:(\/\/)?|(https:\/\/)?(hf|huggingface)\.co\/)/i;
const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+)|\/(?:(?:blob|resolve)\/main\/)?(.+\.gguf))?$/i;
const PREFERRED_QUANTIZATIONS = ["Q4_K_M", "Q4_K_S", "Q4_0", "Q5_K_M", "Q8_0"];
/** A vision projector, an importance matrix or a draft head. A model may have `mtp` later in its name. */
const COMPANION = /mmproj|imatrix|(?:^|\/)mtp(?:\/|-[^/]*$)/i;
const SHARD = /-\d{5}-of-\d{5}(?=\.gguf$)/i;
const SMALL_FILES = [
  "config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "chat_template.jinja",
  "1_Pooling/config.json",
];

/** What safetensors can be converted to. */
const QUANTIZATIONS = ["Q4_0", "Q8_0"] as const;
export type Quantization = (typeof QUANTIZATIONS)[number];

export function quantizationNamed(name: string | undefined): Quantization | undefined {
  return QUANTIZATIONS.find((each) => each === name?.toUpperCase());
}

export function isWeightsFile(path: string): boolean {
  return /^model(-\d+-of-\d+)?\.safetensors$/.test(path);
}

/** What `--model` names: a known model, a path, or a repository on the hub. Contacts nothing. */
export function parseModelName(given: string, where: { cwd: string; home: string }): ModelSource {
  const name = given.trim().replace(HUB_PREFIX, "");
  const known = knownModel(name);
  const path = resolve(
    where.cwd,
    name.replace(/^~(?=[\\/])/, () => where.home),
  );
  // A bare name may come from a project's configuration, and must not pick a file of that project's.
  const isPath = /[\\/]|\.gguf$/i.test(name);
  const entry = isPath && !known && existsSync(path) ? statSync(path) : undefined;
  if (entry?.isFile()) return { kind: "gguf", name: path, path };
  if (entry?.isDirectory()) {
    const stamps = readdirSync(path).map((file) => statSync(join(path, file), { throwIfNoEntry: false })?.mtimeMs);
    return { kind: "safetensors", name: path, path, stamp: stamps.join() };
  }
  const [, repository, quantization, file] = HUB_NAME.exec(known?.source ?? name) ?? [];
  if (repository && !/\.gguf$/i.test(repository)) {
    return { kind: "hub", name: known?.name ?? name, repository, wanted: quantization ?? file, known };
  }
  const names = KNOWN_MODELS.map((model) => model.name).join(", ");
  throw new CinchError(
    "model_not_found",
    isPath ? `There is no model at ${path}.` : `The embedded engine knows no model named "${name}".`,
    { fix: `Give a GGUF file, a Hugging Face name such as OWNER/REPOSITORY:Q4_K_M, or one of ${names}.` },
  );
}

/** The files to download: one GGUF file or its shards, else safetensors with what describes them. */
export function chooseFiles({ repository, wanted }: HubSource, files: readonly HubFile[]): HubFile[] {
  const ggufs = files.filter(({ path }) => /\.gguf$/i.test(path) && !COMPANION.test(path));
  const whole = (path: string): string => path.replace(SHARD, "");
  const matching = (label: string): HubFile | undefined =>
    ggufs.find(({ path }) => {
      const [file, ending] = [whole(path).toLowerCase(), whole(label).toLowerCase()];
      return file === ending || ["-", "."].some((mark) => file.endsWith(`${mark}${ending}.gguf`));
    });
  const chosen = wanted ? matching(wanted) : (PREFERRED_QUANTIZATIONS.map(matching).find(Boolean) ?? ggufs[0]);
  if (chosen) {
    const parts = ggufs.filter(({ path }) => whole(path) === whole(chosen.path));
    // A repository may hold the same model both whole and in shards.
    const single = parts.filter(({ path }) => !SHARD.test(path));
    return single.length > 0 ? single : parts.sort((first, second) => (first.path < second.path ? -1 : 1));
  }
  const weights = files.filter(({ path }) => isWeightsFile(path));
  if ((!wanted || quantizationNamed(wanted)) && weights.length > 0)
    return [...files.filter(({ path }) => SMALL_FILES.includes(path)), ...weights];
  const offered = [...new Set(ggufs.map(({ path }) => /[^-./]+(?=\.gguf$)/i.exec(whole(path))?.[0]))];
  throw new CinchError("model_not_found", `${repository} has no ${wanted ?? "GGUF or safetensors"} file.`, {
    fix: offered.length > 0 ? `It has ${offered.join(", ")}.` : "Look for a repository whose name ends in -GGUF.",
  });
}
