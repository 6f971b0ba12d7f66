// Bundles the command and the library. Each dynamic import becomes a chunk that loads on first use.
import { readFileSync, rmSync } from "node:fs";
import { isBuiltin } from "node:module";
import { build } from "esbuild";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// An ES import of a built-in reads every lazy getter on it; for node:http that loads a whole HTTP client.
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) => {
      // A dynamic import of the stand-in would have only a default export.
      if (!isBuiltin(path) || kind === "dynamic-import") return undefined;
      return { path: path.replace(/^(node:)?/, "node:"), namespace: "builtin" };
    });
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

const shared = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minify: !process.env.CINCH_READABLE_BUILD,
  logLevel: "warning",
  plugins: [lazyBuiltins],
  external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies }),
  define: { CINCH_VERSION: JSON.stringify(manifest.version) },
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({ ...shared, entryPoints: { cinch: "src/cli/main.ts" }, outdir: "dist", chunkNames: "cli/[name]-[hash]" }),
  build({ ...shared, entryPoints: { index: "src/index.ts", testing: "src/testing/index.ts" }, outdir: "dist/lib" }),
]);
