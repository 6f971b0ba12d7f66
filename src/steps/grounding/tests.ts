import { posix } from "node:path";
import { filesAmong, type Project, textOf } from "./search.js";

const TEST_FILE = /(?:^|[/_.-])(?:tests?|specs?)[/_.-](?:.*\.)?(?:[cm]?[jt]sx?|py|go|rs|rb|sh)$/i;
const SCRIPT_IMPORT = /(?:\brequire\(|\bfrom |\bimport )["'](\.[\w./-]+)["']/g;
const PYTHON_IMPORT = /^(?:from|import) ([\w.]+)/gm;
const SAFE_PATH = /^\w[\w./-]*$/;
const MOST_IMPORTS = 12;
const BY_MANIFEST = [
  ["package.json", "npm test"],
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
] as const;

export function isTest(path: string): boolean {
  return TEST_FILE.test(path);
}

/** The project's own files that these files import. */
export async function importedBy(files: string[], project: Project): Promise<string[]> {
  const guesses = await Promise.all(files.map(async (file) => importsOf(file, (await textOf(file, project)) ?? "")));
  return filesAmong(
    [...new Set(guesses.flat())].filter((path) => !isTest(path)),
    project,
  );
}

/** Every path that the imports could mean. */
function importsOf(file: string, text: string): string[] {
  const beside = (path: string): string => posix.join(posix.dirname(file), path);
  const named = (pattern: RegExp): string[] =>
    Array.from(text.matchAll(pattern), ([, name = ""]) => name).slice(0, MOST_IMPORTS);
  if (file.endsWith("_test.go")) return [file.replace(/_test\.go$/, ".go")];
  if (file.endsWith(".rs")) return ["src/lib.rs"];
  if (!file.endsWith(".py"))
    return named(SCRIPT_IMPORT).flatMap((name) => ["", ".js", ".ts", "/index.js"].map((end) => beside(name + end)));
  const modules = named(PYTHON_IMPORT).map((name) => `${name.replace(/^\./, "").replaceAll(".", "/")}.py`);
  return modules.flatMap((module) => [beside(module), posix.join(".", module), `src/${module}`]);
}

/** The usual way to run this test, or else the project's tests. */
export async function commandToTest(test: string | undefined, project: Project): Promise<string | undefined> {
  const text = test && SAFE_PATH.test(test) ? await textOf(test, project) : undefined;
  if (text && test?.endsWith(".py")) {
    const runner = /\bunittest\b/.test(text) ? "-m unittest " : /__main__|^assert /m.test(text) ? "" : "-m pytest -q ";
    return `python3 -B ${runner}${test}`;
  }
  if (text && /\.[cm]?js$/.test(test ?? "") && /["'](?:node:)?assert\b/.test(text)) return `node ${test}`;
  const [manifest] = await filesAmong(
    BY_MANIFEST.map(([name]) => name),
    project,
  );
  return BY_MANIFEST.find(([name]) => name === manifest)?.[1];
}
