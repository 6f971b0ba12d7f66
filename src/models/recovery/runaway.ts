const CHECK_EVERY = 500;
const KEPT = 6000;
const PROBE = 60;
const MIN_REPEATS = 6;
const MIN_LENGTH = 1200;

/** Returns a function that takes each piece of a model's thinking, and says when it has run away. */
export function watchThinking(maxCharacters: number): (chunk: string) => boolean {
  let tail = "";
  let total = 0;
  let checkedAt = 0;
  return (chunk) => {
    tail += chunk;
    total += chunk.length;
    if (total - checkedAt < CHECK_EVERY) return false;
    checkedAt = total;
    tail = tail.slice(-KEPT);
    return total > maxCharacters || endsInRepeats(tail);
  };
}

function endsInRepeats(text: string): boolean {
  const probeAt = text.length - PROBE;
  const earlier = text.lastIndexOf(text.slice(probeAt), probeAt - 1);
  const period = probeAt - earlier;
  const span = Math.max(MIN_LENGTH, period * MIN_REPEATS);
  return earlier >= 0 && span <= text.length && text.slice(-span, -period) === text.slice(period - span);
}
