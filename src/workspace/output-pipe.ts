import { execFile } from "node:child_process";
import { constants, openSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { join } from "node:path";
import { entryAt } from "./paths.js";

const PIPES_AT_A_TIME = 4;
const READ_BYTES = 64 * 1024;

export interface OutputPipe {
  /** The end to hand to the command. The caller closes its own copy. */
  descriptor: number;
  reader: Socket;
}

export type OpenPipe = (onData: (chunk: Buffer) => void) => Promise<OutputPipe | undefined>;

/**
 * Node gives a child sockets, on which Linux refuses `> /dev/stderr`. A named pipe has no such fault, keeps output
 * and errors in order, and is read into one buffer however much comes. Pipes are reused, as making one takes a process.
 */
export function outputPipes(folder: string, mkfifo: string | undefined): OpenPipe {
  const idle: string[] = [];
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  let made = 0;

  return async (onData) => {
    if (mkfifo && idle.length === 0) {
      const paths = Array.from({ length: PIPES_AT_A_TIME }, () => join(folder, `pipe-${made++}`));
      const failed = await new Promise((resolve) => execFile(mkfifo, paths, resolve));
      if (!failed) idle.push(...paths);
    }
    const path = idle.pop();
    if (!path) return undefined;
    // Under Landlock a command could have removed the pipe, or put a link in its place.
    if (!entryAt(path)?.isFIFO()) return undefined;
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    const descriptor = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
    const onread = { buffer, callback: (length: number) => void onData(buffer.subarray(0, length)) };
    const reader = new Socket({ fd, readable: true, writable: false, onread } as SocketConstructorOpts);
    // Only the end of the output proves that nothing still writes to the pipe.
    reader.on("error", () => {}).on("end", () => idle.push(path));
    return { descriptor, reader };
  };
}
