import { appendFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { CommandResult } from "../core/workspace.js";

const EDGE_BYTES = 64 * 1024;
export const MAX_KEPT_BYTES = 16 * 2 ** 20;

/** Collects output of any length in constant memory: its two ends, and a capped copy on disk once it is long. */
export interface Capture {
  /** The chunk may be reused once this returns. */
  add(chunk: Buffer): void;
  isEmpty(): boolean;
  /** Everything since the last time. */
  take(): Pick<CommandResult, "output" | "outputFile">;
}

export function captureOutput(nextFile: () => string): Capture {
  // The head, then a tail that slides once the buffer is full.
  let buffer = Buffer.alloc(0);
  let used = 0;
  let total = 0;
  let file: string | undefined;
  let copied = 0;

  function copy(bytes: Uint8Array | string): void {
    try {
      if (file) appendFileSync(file, bytes);
      copied += bytes.length;
    } catch {
      // A full disk costs the copy, not the command.
      file = undefined;
    }
  }

  function hold(piece: Buffer): void {
    if (used + piece.length > 3 * EDGE_BYTES) {
      if (total === used) {
        file = nextFile();
        copy(buffer.subarray(0, used));
      }
      buffer.copyWithin(EDGE_BYTES, used - EDGE_BYTES, used);
      used = 2 * EDGE_BYTES;
    } else if (used + piece.length > buffer.length) {
      buffer = Buffer.concat([buffer], Math.min(3 * EDGE_BYTES, 2 * (used + piece.length)));
    }
    if (file && copied < MAX_KEPT_BYTES) copy(piece);
    used += piece.copy(buffer, used);
    total += piece.length;
  }

  return {
    add(chunk) {
      for (let start = 0; start < chunk.length; start += EDGE_BYTES) hold(chunk.subarray(start, start + EDGE_BYTES));
    },
    isEmpty: () => total === 0,
    take() {
      let output: string;
      if (total === used) {
        output = buffer.toString("utf8", 0, used);
      } else {
        const tail = buffer.subarray(used - EDGE_BYTES, used);
        const uncopied = total - copied;
        if (uncopied > EDGE_BYTES) copy(gap(uncopied - EDGE_BYTES));
        if (uncopied > 0) copy(tail.subarray(-uncopied));
        const head = buffer.toString("utf8", 0, EDGE_BYTES).replace(/\ufffd$/, "");
        output = head + gap(total - 2 * EDGE_BYTES) + tail.toString().replace(/^\ufffd{1,3}/, "");
      }
      const taken = { output: plainText(output), ...(file && { outputFile: file }) };
      [buffer, used, total, file, copied] = [Buffer.alloc(0), 0, 0, undefined, 0];
      return taken;
    },
  };
}

function gap(bytes: number): string {
  return `\n[… ${bytes} bytes left out]\n`;
}

/** What a terminal would leave on the screen: no colours, and only the last state of a progress bar. */
function plainText(output: string): string {
  const text = stripVTControlCharacters(output);
  if (!text.includes("\r")) return text;
  return text
    .split("\n")
    .map((line) => line.split("\r").findLast((state) => state !== "") ?? "")
    .join("\n");
}
