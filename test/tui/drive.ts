import { spawn } from "@lydell/node-pty";
import { expect, onTestFinished } from "vitest";
import { ollamaServer, type ServerScript } from "../support/ollama-server.js";
import { CINCH, project } from "../support/project.js";
import { createEmulator } from "./emulator.js";

export const KEY = { enter: "\r", escape: "\x1b", tab: "\t", shiftTab: "\x1b[Z", up: "\x1b[A", down: "\x1b[B" };
export const ctrl = (letter: string) => String.fromCharCode(letter.charCodeAt(0) & 31);
export const eventually = (read: () => unknown) => expect.poll(read, { timeout: 30_000, interval: 20 });

interface Options {
  place?: ReturnType<typeof project>;
  args?: string[];
  env?: Record<string, string>;
  columns?: number;
  /** What shows once it has started. */
  awaited?: RegExp;
}

/** The built command in a pseudo-terminal of 24 rows, below a line of earlier output. */
export async function openCinch(
  script: ServerScript,
  { place = project(), args = [], env, columns = 80, awaited = / · \d+%/ }: Options = {},
) {
  const { requests, flags, url } = await ollamaServer(script);
  const emulator = createEmulator(columns);
  emulator.terminal.write("earlier shell output\r\n");
  const child = spawn(process.execPath, [CINCH, ...flags, ...args], {
    cols: columns,
    rows: 24,
    cwd: place.dir,
    env: { ...place.env, TERM: "xterm-256color", HF_ENDPOINT: url, ...env },
  });
  let raw = "";
  child.onData((data) => {
    raw += data;
    emulator.terminal.write(data);
  });
  const exited = new Promise<number>((resolve) => child.onExit(({ exitCode }) => resolve(exitCode)));
  onTestFinished(async () => {
    child.kill("SIGTERM");
    await exited;
  });
  const shows = (piece: string) => eventually(emulator.text).toContain(piece);
  const idle = () => eventually(() => emulator.text().split("\n").at(-1)).toMatch(/^› Ask/);
  await eventually(emulator.text).toMatch(awaited);
  return {
    ...emulator,
    child,
    place,
    requests,
    exited,
    shows,
    idle,
    raw: () => raw,
    type: (keys: string) => child.write(keys),
    /** Sends a line, and waits until its result shows and the prompt is back. */
    async say(line: string, result: string) {
      child.write(`${line}\r`);
      await shows(result);
      await idle();
    },
    /** Presses the key once the dialog has been on the screen for long enough to listen. */
    async answer(dialog: string, keys: string) {
      await shows(dialog);
      await new Promise((resolve) => setTimeout(resolve, 450));
      child.write(keys);
    },
    /** What the model was last sent. */
    sent: () => (requests.at(-1)?.messages ?? []).map(({ content }) => content).join("\n"),
    resize(newColumns: number) {
      emulator.terminal.resize(newColumns, 24);
      child.resize(newColumns, 24);
    },
  };
}
