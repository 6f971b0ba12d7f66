const Z_95 = 1.959964;

/** Wilson's 95% score interval, which stays sound for few tasks and for rates near 0 or 1. */
export function passInterval(passed: number, total: number): [number, number] {
  if (total === 0) return [0, 1];
  const centre = passed + Z_95 ** 2 / 2;
  const spread = Z_95 * Math.sqrt((passed * (total - passed)) / total + Z_95 ** 2 / 4);
  const scale = total + Z_95 ** 2;
  return [passed === 0 ? 0 : (centre - spread) / scale, passed === total ? 1 : (centre + spread) / scale];
}

/** McNemar's exact test: the chance of a split this uneven, among the tasks that one run alone passed. */
export function chanceOfSplit(onlyFirst: number, onlySecond: number): number {
  const total = onlyFirst + onlySecond;
  let logTerm = -total * Math.LN2;
  let tail = 0;
  for (let wins = 0; wins <= Math.min(onlyFirst, onlySecond); wins++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((total - wins) / (wins + 1));
  }
  return Math.min(1, 2 * tail);
}
