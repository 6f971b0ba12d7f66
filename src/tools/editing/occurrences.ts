/**
 * Each run of `items` whose keys are `keys`, as its first and last item. Overlapping runs all count.
 * This is Knuth-Morris-Pratt: one pass, however repetitive the file, holding only as many items as there are keys.
 */
export function* occurrences<Item>(
  keys: readonly string[],
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
): Generator<[first: Item, last: Item]> {
  if (keys.length === 0) return;
  const fallback = [0];
  const advance = (from: number, key: string | undefined): number => {
    let matched = from;
    while (matched > 0 && keys[matched] !== key) matched = fallback[matched - 1] ?? 0;
    return keys[matched] === key ? matched + 1 : 0;
  };
  for (let index = 1; index < keys.length; index++) fallback.push(advance(fallback[index - 1] ?? 0, keys[index]));

  const recent: Item[] = [];
  let passed = 0;
  let matched = 0;
  for (const item of items) {
    recent[passed++ % keys.length] = item;
    matched = advance(matched, keyOf(item));
    if (matched === keys.length) yield [recent[passed % keys.length] as Item, item];
  }
}
