import type { Rule } from "./types.js";
import { literal, type Part, programOf } from "./words.js";

/**
 * A rule that allows matches only its very words. One that restricts also matches the program under any path and with
 * options between the words, so `git -C app push` does not get past `git push`.
 */
export function matches({ prefix, decision }: Rule, { program, words, args }: Part): boolean {
  if (decision === "allow") return prefix.every((value, index) => words[index]?.known && words[index].value === value);
  const [name = "", ...wanted] = prefix;
  if (programOf(literal(name)) !== program) return false;
  let next = 0;
  let mayBeValue = false;
  for (const { value } of args) {
    if (next === wanted.length) break;
    const isOption = value.startsWith("-");
    if (value === wanted[next]) next++;
    else if (!isOption && !mayBeValue && !wanted[next]?.startsWith("-")) return false;
    mayBeValue = isOption;
  }
  return next === wanted.length;
}
