import { CinchError } from "../../core/errors.js";
import { quoted } from "../../core/quoting.js";
import { findProgram } from "../paths.js";

export const COLUMNS = 120;
export const ROWS = 40;
/** What `script` itself prints when it is stopped. */
export const STOP_NOTICE = /Session terminated, killing shell.*$/;

/** `script` runs its command with `SHELL`. Python's newer prompt would indent lines that come indented. */
export const TERMINAL_VARIABLES = { TERM: "xterm-256color", SHELL: "/bin/sh", PYTHON_BASIC_REPL: "1" };

/** Has `script`, which Linux and macOS come with, run the program on a new terminal. */
export function onTerminal(argv: readonly string[], programFolders: readonly string[]): string[] {
  const script = findProgram("script", programFolders);
  if (!script) {
    throw new CinchError("unsupported", "A terminal needs the `script` program, which this machine lacks.", {
      fix: "Run the command with `background` in place of `tty`. It can still be given input.",
    });
  }
  const command = `command -p stty cols ${COLUMNS} rows ${ROWS}; exec ${argv.map(quoted).join(" ")}`;
  if (process.platform === "linux") return [script, "-qefc", command, "/dev/null"];
  // BSD's refuses a socket for its input, which is what Node gives a child.
  return ["/bin/bash", "-c", 'exec "$0" -q /dev/null /bin/sh -c "$1" < <(exec /bin/cat)', script, command];
}
