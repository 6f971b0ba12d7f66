export type Slots = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Runs at most `size` pieces of work at a time, in the order of asking. */
export function slots(size: number): Slots {
  let free = size;
  const waiting: (() => void)[] = [];
  return async (work) => {
    if (free > 0) free--;
    else await new Promise<void>((proceed) => waiting.push(proceed));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
