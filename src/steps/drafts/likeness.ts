export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
export const squeezed = (text: string): string => text.replace(/\s/g, "");

/** Whether every one of the words is among the others, in the same order. */
export function isInOrder(words: string[], among: string[]): boolean {
  let found = 0;
  for (const word of among) if (word === words[found]) found++;
  return found === words.length;
}

/** Whether one line is a version of the other: they set the same key, or share most of their words. */
export function isAlike(one: string, other: string): boolean {
  const keyOf = (line: string): string | undefined => /^\W*([\w-]+)\W? ?[:=]/.exec(line)?.[1];
  if (squeezed(one) === squeezed(other) || (keyOf(one) && keyOf(one) === keyOf(other))) return true;
  const [words, others] = [wordsOf(one), wordsOf(other)];
  return words.filter((word) => others.includes(word)).length * 2 > Math.max(words.length, others.length);
}
