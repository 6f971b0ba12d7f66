import { randomInt } from "node:crypto";
import type { Sampling } from "../core/model.js";
import type { Sequence, Weights } from "./binding.js";

/**
 * How many tokens are guessed once so many have been copied. On a processor a batch of four costs about as much as
 * two or three single tokens, so a short match, which prose is full of, earns no guess. Batches come in fours.
 */
const GUESSES = [
  { copied: 18, guessed: 15 },
  { copied: 10, guessed: 7 },
  { copied: 6, guessed: 3 },
] as const;

/** What followed the longest earlier occurrence of the last tokens, or the latest of several. */
export function guessNext(tokens: readonly number[]): number[] {
  const last = tokens.length - 1;
  let best = { length: 0, end: 0 };
  for (let end = last - 1; end >= 0 && best.length < GUESSES[0].copied; end--) {
    let length = 0;
    while (length <= end && length < GUESSES[0].copied && tokens[end - length] === tokens[last - length]) length++;
    if (length > best.length) best = { length, end };
  }
  const { guessed = 0 } = GUESSES.find(({ copied }) => best.length >= copied) ?? {};
  return tokens.slice(best.end + 1, best.end + 1 + guessed);
}

/**
 * Writes up to `limit` tokens after `start`, of which the sequence holds all but the last. An edit mostly copies its
 * prompt, so guesses from there are checked in one batch. Each token is still the model's own choice.
 * The engine's own predictor keeps only the first guess of a batch.
 */
export async function* speculate(
  { sequence, weights }: { sequence: Sequence; weights: Weights },
  start: readonly number[],
  sampling: Sampling,
  limit: number,
): AsyncGenerator<number> {
  const tokens = [...start];
  const end = start.length + limit;
  const { seed = randomInt(2 ** 30) } = sampling;
  while (tokens.length < end) {
    const guesses = guessNext(tokens).slice(0, end - tokens.length - 1);
    const ending = guesses.findIndex((token) => weights.isEogToken(token));
    if (ending >= 0) guesses.length = ending;
    const sampled = await sequence.controlledEvaluate(
      // Each batch gets a new sampler, which would draw the same number again from the same seed.
      [...tokens.slice(-1), ...guesses].map((token, offset) => [
        token,
        { generateNext: { token: true, options: { ...sampling, seed: seed + tokens.length + offset } } },
      ]),
    );
    for (const [offset, { next }] of sampled.entries()) {
      if (weights.isEogToken(next.token)) return;
      tokens.push(next.token);
      yield next.token;
      if (next.token !== guesses[offset]) break;
    }
    await sequence.adaptStateToTokens(tokens.slice(0, -1), false);
  }
}
