// Stores a folder of Markdown by paragraph, saves it, and finds the paragraphs nearest to a question.
//   ollama pull all-minilm
//   npx tsx examples/retrieval.ts docs "How do I take back a change?"
import { readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadVectorStore, ollamaEmbedder, vectorStore } from "cinch-agent";

const [folder = "docs", question = "How do I take back a change?"] = process.argv.slice(2);
const embedder = ollamaEmbedder("all-minilm", { baseUrl: process.env.OLLAMA_URL });

const store = vectorStore(embedder);
for (const name of await readdir(folder)) {
  if (name.endsWith(".md")) await store.addFile(join(folder, name));
}
const file = join(tmpdir(), `retrieval-example-${process.pid}.vectors`);
await store.save(file);

// Loading embeds no paragraph again, but for one that checks that the model is still the same.
const loaded = await loadVectorStore(file, embedder);
for (const { text, metadata, score } of await loaded.query(question, 3)) {
  console.log(`${metadata.source}:${metadata.line} (${score.toFixed(2)})\n${text}\n`);
}
await rm(file);
