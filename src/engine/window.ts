import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CinchError } from "../core/errors.js";
import type { Loaded, Sequence } from "./binding.js";

/** The memory for what a model has read. */
export interface Window {
  /** The most tokens that it will ever hold. */
  readonly size: number;
  /** Another one after each growth. */
  readonly sequence: Sequence;
  /** Grows, if it must and can, to hold so many tokens and a part of a reply. */
  makeRoom(tokens: number): Promise<void>;
}

const DEFAULT_WINDOW = 32_768;
const FIRST_SIZE = 4096;
const SPARE_TOKENS = 512;

/**
 * A whole window takes gigabytes, and seconds of each start to clear them, so in main memory it starts small and
 * doubles. On a graphics card it is taken at once, since only that shows how much fits.
 */
export async function openWindow({ weights, onGpu }: Loaded, asked: number | undefined): Promise<Window> {
  const wanted = Math.min(asked ?? DEFAULT_WINDOW, weights.trainContextSize);
  const whole = asked ? wanted : { max: wanted };
  let context = await weights.createContext({ contextSize: onGpu ? whole : Math.min(wanted, FIRST_SIZE) });
  let sequence = context.getSequence();
  let size = onGpu ? Math.min(wanted, sequence.contextSize) : wanted;

  async function grow(contextSize: number): Promise<void> {
    const larger = await weights.createContext({ contextSize }).catch((cause: unknown) => {
      size = sequence.contextSize;
      throw new CinchError("overflow", `Memory holds a window of only ${size} tokens.`, { cause });
    });
    const [old, next] = [{ context, sequence }, larger.getSequence()];
    [context, sequence] = [larger, next];
    // What cannot be carried over is read again.
    await carryOver(old.sequence, next).catch(() => {});
    await old.context.dispose();
  }

  return {
    get size() {
      return size;
    },
    get sequence() {
      return sequence;
    },
    async makeRoom(tokens) {
      const needed = Math.min(size, 2 ** Math.ceil(Math.log2(tokens + SPARE_TOKENS)));
      if (needed > sequence.contextSize) await grow(needed);
    },
  };
}

async function carryOver(from: Sequence, to: Sequence): Promise<void> {
  if (from.nextTokenIndex === 0) return;
  const folder = await mkdtemp(join(tmpdir(), "cinch-"));
  try {
    await from.saveStateToFile(join(folder, "state"));
    await to.loadStateFromFile(join(folder, "state"), { acceptRisk: true });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
