import { existsSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import type { JsonObject } from "../../core/json.js";
import type { Workspace } from "../../core/workspace.js";
import { entriesIn } from "../../workspace/paths.js";

export interface LanguageServer {
  /** A name to look for in the project and on the path, or a path from the project's root. */
  command?: string;
  args?: string[];
  /** Those of the files that it serves, such as `.py`. */
  extensions?: string[];
  /** Sent as `initializationOptions`. */
  options?: JsonObject;
  enabled?: boolean;
}

export interface LanguageServerOptions {
  /** Added to the usual ones, which are `typescript`, `python`, `go`, `rust` and `c`, or put in their place. */
  servers?: Record<string, LanguageServer>;
  /** Whether the model gets the `lsp` tool. By default it does where the project has a server, unless it is small. */
  tool?: boolean;
}

export interface Language {
  name: string;
  /** The first that is installed is used. */
  commands: string[][];
  extensions: string[];
  /** The files that configure such a project. */
  markers: string[];
  options?: JsonObject;
  /** It finds most errors by building, and answers a request for diagnostics without those. */
  onlyPushes?: boolean;
  install?: string;
  /** The user has asked for it. */
  isNamed?: boolean;
}

export type Installed = Language & { argv: string[] };

const words = (text: string): string[] => text.split(" ");

const usual = (workspace: Workspace): Language[] => [
  {
    name: "typescript",
    commands: hasNativeTypeScript(workspace)
      ? [words("tsc --lsp --stdio")]
      : [words("typescript-language-server --stdio"), words("tsgo --lsp --stdio")],
    extensions: words(".ts .tsx .mts .cts .js .jsx .mjs .cjs"),
    markers: words("tsconfig.json jsconfig.json package.json"),
    // Its second, syntax-only process would answer from one file while the project loads.
    options: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
    install: "npm install -g typescript-language-server typescript@5",
  },
  {
    name: "python",
    commands: ["basedpyright-langserver --stdio", "pyright-langserver --stdio", "ty server"].map(words),
    extensions: words(".py .pyi"),
    markers: words("pyproject.toml pyrightconfig.json"),
    install: "npm install -g pyright",
  },
  {
    name: "go",
    commands: [["gopls"]],
    extensions: [".go"],
    markers: words("go.mod go.sum go.work"),
    options: { pullDiagnostics: true },
    install: "go install golang.org/x/tools/gopls@latest",
  },
  {
    name: "rust",
    commands: [["rust-analyzer"]],
    extensions: [".rs"],
    markers: ["Cargo.toml"],
    onlyPushes: true,
    install: "rustup component add rust-analyzer",
  },
  {
    name: "c",
    commands: [words("clangd --log=error")],
    extensions: words(".c .h .cc .cpp .cxx .hh .hpp"),
    markers: words("compile_commands.json compile_flags.txt"),
    install: "install clangd with your system's package manager",
  },
];

const LANGUAGE_IDS: Record<string, string> = {
  ...{ ts: "typescript", mts: "typescript", cts: "typescript", tsx: "typescriptreact" },
  ...{ js: "javascript", mjs: "javascript", cjs: "javascript", jsx: "javascriptreact" },
  ...{ py: "python", pyi: "python", rs: "rust", h: "c", cc: "cpp", cxx: "cpp", hh: "cpp", hpp: "cpp" },
  ...{ rb: "ruby", cs: "csharp", kt: "kotlin", sh: "shellscript", ex: "elixir", hs: "haskell", ml: "ocaml" },
};

const MOST_FOLDERS_LISTED = 50;

/** From version 7 the compiler is its own server, and lacks the part that typescript-language-server drives. */
function hasNativeTypeScript({ cwd, root }: Workspace): boolean {
  const own = [cwd, root].map((folder) => join(folder, "node_modules", "typescript")).find(existsSync);
  return own !== undefined && !existsSync(join(own, "lib", "tsserver.js"));
}

/** Those that the user names come first, and so win a file that two could serve. */
export function languagesOf(workspace: Workspace, servers: LanguageServerOptions["servers"] = {}): Language[] {
  const known = usual(workspace);
  const named = Object.entries(servers).flatMap(([name, { command, args, extensions, options, enabled }]) => {
    const base = known.find((language) => language.name === name);
    const own = command && { commands: [[command, ...(args ?? [])]], install: undefined };
    const suffixes = extensions?.map((extension) => extension.toLowerCase().replace(/^\*?\.?/, "."));
    const language = { name, commands: [], extensions: [], markers: [], ...base, ...own, isNamed: true };
    return enabled === false
      ? []
      : { ...language, extensions: suffixes ?? language.extensions, options: options ?? base?.options };
  });
  return [...named, ...known.filter(({ name }) => !Object.hasOwn(servers, name))];
}

/** Where a project keeps programs of its own. Python's comes first on a server's path too, which finds its packages. */
export function programFolders({ cwd, root }: Workspace): string[] {
  const folders = [...new Set([cwd, root])].flatMap((folder) =>
    ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"].map((own) => join(folder, own)),
  );
  return folders.filter(existsSync);
}

export function installedAmong(languages: readonly Language[], workspace: Workspace): Installed[] {
  const folders = programFolders(workspace);
  const locate = (command: string): string | undefined =>
    /[\\/]/.test(command) ? [resolve(workspace.root, command)].find(existsSync) : workspace.which?.(command, folders);
  return languages.flatMap((language) => {
    for (const [command = "", ...args] of language.commands) {
      const file = locate(command);
      if (file) return { ...language, argv: [file, ...args] };
    }
    return [];
  });
}

export function serves({ extensions }: Language, path: string): boolean {
  return extensions.includes(extname(path).toLowerCase());
}

export function languageId(path: string): string {
  const extension = extname(path).slice(1).toLowerCase();
  return LANGUAGE_IDS[extension] ?? extension;
}

/** Judged by the top two levels of the project, since a walk of all of it would delay the first request. */
export function usedAmong<Each extends Language>(languages: readonly Each[], { cwd, root }: Workspace): Each[] {
  if (languages.length === 0) return [];
  const names = [...new Set([cwd, root])].flatMap((top) => {
    const entries = entriesIn(top);
    const folders = entries.filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name));
    const below = folders.slice(0, MOST_FOLDERS_LISTED).flatMap(({ name }) => entriesIn(join(top, name)));
    return [...entries, ...below].map(({ name }) => name);
  });
  return languages.filter((language) =>
    names.some((name) => language.markers.includes(name) || serves(language, name)),
  );
}
