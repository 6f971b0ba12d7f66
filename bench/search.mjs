// The time of one query over 100,000 vectors of 384 dimensions, without the time to embed the question.
import { vectorStore } from "../dist/lib/index.js";

const [VECTORS, DIMENSIONS, QUERIES, BUDGET_MS] = [100_000, 384, 41, 60];

let seed = 1;
function random() {
  seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) | 0;
  return seed / 2 ** 31;
}

function randomVector() {
  const vector = [];
  while (vector.length < DIMENSIONS) vector.push(random());
  return vector;
}

const store = vectorStore({ id: "random", embed: async (texts) => texts.map(randomVector) });
for (let index = 0; index < VECTORS; index++) await store.addText(String(index));

const times = [];
const before = process.cpuUsage();
for (let index = 0; index < QUERIES; index++) {
  const start = performance.now();
  await store.query("question", 5);
  times.push(performance.now() - start);
}
const { user, system } = process.cpuUsage(before);
const first = times[0];
times.sort((a, b) => a - b);
const median = times[QUERIES >> 1];
const shown = (ms) => `${ms.toFixed(1)} ms`;
console.log(
  `Query over ${VECTORS} × ${DIMENSIONS}: median ${shown(median)}, best ${shown(times[0])}, first ${shown(first)}, processor time ${shown((user + system) / 1000 / QUERIES)} (budget ${BUDGET_MS} ms)`,
);
process.exitCode = median <= BUDGET_MS ? 0 : 1;
