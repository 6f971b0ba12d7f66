// An embedder whose vector is [length of the text, process id]. A text such as "die" makes it misbehave.
import { createInterface } from "node:readline";

const MISBEHAVIOUR = {
  die() {
    console.error("out of memory");
    process.exitCode = 3;
    process.stdin.destroy();
  },
  kill: () => process.kill(process.pid, "SIGKILL"),
  hang() {},
  chat: () => console.log("Loading model..."),
  error: () => console.log('{"error":"no model"}'),
  few: () => console.log('{"embeddings":[]}'),
  words: () => console.log('{"embeddings":[["a"]]}'),
  windows: () => process.stdout.write('\ufeff\r\n{"embeddings":[[7,7]]}\r\n\r\n'),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { texts } = JSON.parse(line);
  if (Object.hasOwn(MISBEHAVIOUR, texts[0])) MISBEHAVIOUR[texts[0]]();
  else console.log(JSON.stringify({ embeddings: texts.map((text) => [text.length, process.pid]) }));
}
