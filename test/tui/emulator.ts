import xterm from "@xterm/headless";

/** A real terminal emulator, read back as text. */
export function createEmulator(columns = 80, rows = 24) {
  const terminal = new xterm.Terminal({ cols: columns, rows, scrollback: 10_000, allowProposedApi: true });
  return {
    terminal,
    flush: () => new Promise<void>((resolve) => terminal.write("", resolve)),
    /** The scrollback and the screen, with wrapped rows joined. */
    text() {
      const buffer = terminal.buffer.active;
      let text = "";
      for (let row = 0; row < buffer.length; row++) {
        const continues = buffer.getLine(row + 1)?.isWrapped;
        text += buffer.getLine(row)?.translateToString(!continues) + (continues ? "" : "\n");
      }
      return text.replace(/ +$/gm, "").trimEnd();
    },
  };
}

export function occurrences(text: string, piece: string): number {
  return text.split(piece).length - 1;
}
