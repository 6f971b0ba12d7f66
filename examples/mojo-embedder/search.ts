// Searches three sentences with an embedder that is written in Mojo.
//   pip install mojo==1.2.0
//   mojo build examples/mojo-embedder/embedder.mojo -o /tmp/embedder
//   npx tsx examples/mojo-embedder/search.ts /tmp/embedder
import { subprocessEmbedder, vectorStore } from "cinch-agent";

const embedder = subprocessEmbedder(process.argv.slice(2));
try {
  const store = vectorStore(embedder);
  await store.addText("Commands run inside a sandbox.");
  await store.addText("A failed request is retried after a pause.");
  await store.addText("Undo restores the files that changed.");
  for (const { text, score } of await store.query("retrying failed requests", 3)) {
    console.log(`${score.toFixed(2)} ${text}`);
  }
} finally {
  await embedder.close?.();
}
