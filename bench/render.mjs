// Processor time to stream an answer through the Markdown renderer and the screen, at two sizes.
// Usage: node bench/render.mjs
import { build } from "esbuild";

const CHUNK = 16;
const CHUNKS_PER_FRAME = 32;
const SIZES = [100_000, 1_000_000];
const CODE = "export const total = items.reduce((sum, item) => sum + item.price, 0); // in cents\n";
const SHAPES = {
  mixed: ["", `## Part\n\nSome **bold** text, \`code\` and 日本語.\n\n- one\n- two\n\n\`\`\`ts\n${CODE}\`\`\`\n\n`],
  "one paragraph": ["", "Words with **weight** and no line break. "],
  "one code block": ["```ts\n", CODE],
  "one table": ["| name | value |\n|---|--:|\n", "| a **row** of text | 12345 |\n"],
  "unclosed marks": ["", "[a *b `c "],
};

const { outputFiles } = await build({
  stdin: { contents: 'export * from "./reply.js"; export * from "./screen.js";', resolveDir: "src/tui" },
  bundle: true,
  format: "esm",
  platform: "node",
  write: false,
});
const { createReplyWriter, createScreen } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);

function millisecondsFor([start, repeated], size) {
  const text = start + repeated.repeat(Math.ceil(size / repeated.length));
  const screen = createScreen({ columns: 100, rows: 24, write() {} }, () => ({ rows: writer.preview() }), {});
  const writer = createReplyWriter(screen, () => true);
  const before = process.cpuUsage();
  for (let chunk = 0; chunk * CHUNK < text.length; chunk++) {
    writer.add("text", text.slice(chunk * CHUNK, (chunk + 1) * CHUNK));
    if (chunk % CHUNKS_PER_FRAME === 0) screen.paint();
  }
  writer.end();
  screen.pause();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

const table = {};
for (const [name, shape] of Object.entries(SHAPES)) {
  millisecondsFor(shape, SIZES[0]);
  const [small, large] = SIZES.map((size) => millisecondsFor(shape, size));
  table[name] = { "100 KB (ms)": small, "1 MB (ms)": large, ratio: Number((large / small).toFixed(1)) };
}
console.table(table);
