import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { CinchError, isMissingProgram, messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { ENGINE_PACKAGE, ENGINE_VERSION } from "./binding.js";

export interface Machine {
  platform: string;
  arch: string;
  exists(path: string): boolean;
}

export interface EngineBuilds {
  names: string[];
  /** Roughly what is downloaded. */
  bytes: number;
}

const CPU_BUILDS: Record<string, string> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "linux-arm": "linux-armv7l",
  "linux-riscv64": "linux-riscv64",
  "darwin-arm64": "mac-arm64-metal",
  "darwin-x64": "mac-x64",
  "win32-x64": "win-x64",
  "win32-arm64": "win-arm64",
};
const BASE_BYTES = 50e6;

const NVIDIA_DRIVERS = ["/proc/driver/nvidia/version", "/usr/lib/wsl/lib/libcuda.so", "C:/Windows/System32/nvcuda.dll"];
/** An NVIDIA card gets Vulkan too, which needs no CUDA toolkit. The engine picks the best build that loads. */
const GPU_BUILDS = [
  { suffixes: ["cuda", "cuda-ext"], bytes: 320e6, signs: NVIDIA_DRIVERS },
  {
    suffixes: ["vulkan"],
    bytes: 28e6,
    signs: [...NVIDIA_DRIVERS, "/dev/dri/renderD128", "C:/Windows/System32/vulkan-1.dll"],
  },
];

export function engineFolder(dataFolder: string): string {
  return join(dataFolder, "engine", `${ENGINE_VERSION}-${process.platform}-${process.arch}`);
}

export function engineBuilds(
  { platform, arch, exists }: Machine = { platform: process.platform, arch: process.arch, exists: existsSync },
): EngineBuilds {
  const base = CPU_BUILDS[`${platform}-${arch}`];
  if (!base) {
    throw new CinchError("unsupported", `The embedded engine has no build for ${platform} on ${arch}.`, {
      fix: "Use a server such as Ollama, or a hosted model.",
    });
  }
  const gpus = /^(linux|win)-x64$/.test(base) ? GPU_BUILDS.filter(({ signs }) => signs.some(exists)) : [];
  return {
    names: [base, ...gpus.flatMap(({ suffixes }) => suffixes.map((suffix) => `${base}-${suffix}`))],
    bytes: gpus.reduce((sum, { bytes }) => sum + bytes, BASE_BYTES),
  };
}

/** npm checks each package's hash, and runs none of their scripts. `folder` appears only when all is there. */
export async function installEngine(
  folder: string,
  env: Readonly<Record<string, string | undefined>>,
  signal?: AbortSignal,
): Promise<void> {
  const staging = `${folder}.installing`;
  const packages = [ENGINE_PACKAGE, ...engineBuilds().names.map((build) => `@${ENGINE_PACKAGE}/${build}`)];
  const dependencies = Object.fromEntries(packages.map((name) => [name, ENGINE_VERSION]));
  await mkdir(staging, { recursive: true });
  await writeFile(join(staging, "package.json"), JSON.stringify({ private: true, dependencies }));
  // Under `npm start` or a global npm script, the environment would send the packages elsewhere.
  const place = ["--prefix=.", "--global=false"];
  const flags = [
    "--omit=optional",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--loglevel=error",
  ];
  try {
    // On Windows npm is a batch file, which only a shell can start.
    const shell = process.platform === "win32";
    await promisify(execFile)("npm", ["install", ...place, ...flags], { cwd: staging, env, signal, shell });
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = isMissingProgram("npm", cause)
      ? "npm is not on the PATH"
      : oneLine(messageOf(cause).replace(/^Command failed.*|^npm (error|ERR!)/gm, ""), 300);
    throw new CinchError("unreachable", `The engine could not be installed: ${reason}.`, {
      fix: "Check that `npm install` works here, or use a server such as Ollama.",
      cause,
    });
  }
  await rm(folder, { recursive: true, force: true });
  await rename(staging, folder);
}
