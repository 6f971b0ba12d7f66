/** Longer than a command takes to be ended and cleaned up after. */
const GRACE_MS = 3000;

/** For a program's own code, which may ignore the signal: soon after an abort, this throws and leaves it behind. */
export async function withGrace<Value>(pending: Value | Promise<Value>, signal: AbortSignal): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  let countDown = (): void => {};
  const overdue = new Promise<never>((_, reject) => {
    countDown = () => {
      timer = setTimeout(reject, GRACE_MS, signal.reason);
    };
  });
  if (signal.aborted) countDown();
  signal.addEventListener("abort", countDown);
  try {
    return await Promise.race([pending, overdue]);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", countDown);
  }
}
