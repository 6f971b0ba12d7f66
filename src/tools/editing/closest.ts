import { type ByteText, decode } from "./bytes.js";

const MOST_LINES_SHOWN = 12;
const LONGEST_LINE_SHOWN = 200;

/** The numbered lines of `text` that share the most with `sought`, as a sentence for the model. */
export function closestLines(text: ByteText, sought: ByteText): string {
  const lines = text.replace(/\n$/, "").split("\n");
  const height = Math.min(sought.replace(/\n$/, "").split("\n").length, MOST_LINES_SHOWN - 2);
  const wanted = trigrams(sought.split("\n", height).join("\n"));
  const scores = lines.map((line) => {
    const own = trigrams(line.slice(0, LONGEST_LINE_SHOWN));
    let shared = 0;
    for (const trigram of own) if (wanted.has(trigram)) shared++;
    return (shared * shared) / (own.size || 1);
  });
  let best = { first: 0, score: 0 };
  for (let first = 0; first < lines.length; first++) {
    let score = 0;
    for (let line = first; line < first + height; line++) score += scores[line] ?? 0;
    if (score > best.score) best = { first, score };
  }

  const isShort = lines.length <= MOST_LINES_SHOWN;
  if (!isShort && best.score === 0) return "Nothing in it is similar. Read the file first.";
  const from = isShort ? 0 : Math.max(0, best.first - 1);
  const shown = lines
    .slice(from, isShort ? undefined : best.first + height + 1)
    .map((line, index) => `${from + index + 1}: ${decode(line.slice(0, LONGEST_LINE_SHOWN)).trimEnd()}`);
  return `${isShort ? "The file is" : "The closest lines are"}:\n${shown.join("\n")}`;
}

function trigrams(text: ByteText): Set<number> {
  const found = new Set<number>();
  let window = 0;
  for (let at = 0; at < text.length; at++) {
    const byte = text.charCodeAt(at);
    window = byte === 10 ? 0 : byte <= 32 ? window : ((window << 8) | byte) & 0xffffff;
    if (window > 0xffff) found.add(window);
  }
  return found;
}
