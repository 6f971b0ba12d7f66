import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { type Language, languageOf } from "./languages.js";

export type SyntaxNode = TreeSitter.Node;

/** Longer files are generated or minified. */
export const MOST_CHARACTERS_PARSED = 1_000_000;
/** Recovering from errors can take time out of all proportion to a file's length. */
const MOST_PARSE_MS = 2000;

let runtime: Promise<{ library: typeof TreeSitter; folder: string }> | undefined;
const parsers = new Map<Language, Promise<TreeSitter.Parser>>();

/** The build puts the runtime and the compressed grammars in `dist/grammars`. */
async function loadRuntime(): NonNullable<typeof runtime> {
  // An import would load these built-in modules at every start, also one that parses nothing.
  const load = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const folder = join(dirname(load.resolve("cinch-agent/package.json")), "dist", "grammars");
  const library: typeof TreeSitter = load(join(folder, "tree-sitter.cjs"));
  await library.Parser.init();
  return { library, folder };
}

async function loadParser(language: Language): Promise<TreeSitter.Parser> {
  runtime ??= loadRuntime();
  const { library, folder } = await runtime;
  const { gunzipSync } = process.getBuiltinModule("node:zlib");
  const grammar = await library.Language.load(gunzipSync(readFileSync(join(folder, `${language}.wasm.gz`))));
  return new library.Parser().setLanguage(grammar);
}

/**
 * What `use` makes of the file's syntax tree, or nothing for a file that has no grammar or is too much to parse.
 * Nodes live in the parser's own memory, and are void once `use` returns. Their indexes are those of `text`.
 */
export async function withTree<Result>(
  path: string,
  text: string,
  use: (root: SyntaxNode, language: Language) => Result,
): Promise<Result | undefined> {
  const language = languageOf(path);
  if (!language || text.length > MOST_CHARACTERS_PARSED) return undefined;
  const loading = parsers.get(language) ?? loadParser(language);
  parsers.set(language, loading);
  const parser = await loading;
  const deadline = performance.now() + MOST_PARSE_MS;
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    // Or the next parse would go on with this one.
    parser.reset();
    return undefined;
  }
  try {
    return use(tree.rootNode, language);
  } finally {
    tree.delete();
  }
}

/** The nodes of these types, in the order of the text. Keywords that are spelled like a type are left out. */
export function nodesOfType(root: SyntaxNode, types: string[]): SyntaxNode[] {
  return root.descendantsOfType(types).filter((node): node is SyntaxNode => node?.isNamed === true);
}
