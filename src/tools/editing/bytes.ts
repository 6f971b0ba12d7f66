/**
 * Text with one character for each byte of the file. Any byte survives the round trip, whatever the file's encoding,
 * so edits work on this and never on decoded text. `\s` and `trim` are wrong on it: they take 0xA0 for a space.
 */
export type ByteText = string;

export const BOM: ByteText = "\xef\xbb\xbf";

export function encode(text: string): ByteText {
  return Buffer.from(text).toString("latin1");
}

export function decode(bytes: ByteText): string {
  return toBuffer(bytes).toString();
}

export function toBuffer(bytes: ByteText): Buffer {
  return Buffer.from(bytes, "latin1");
}

export function splitBom(file: Buffer): { bom: ByteText; text: ByteText } {
  const all = file.toString("latin1");
  const bom = all.startsWith(BOM) ? BOM : "";
  return { bom, text: all.slice(bom.length) };
}

/** The end of the line at `offset`, or of the line before when that is the last and has none. */
export function lineEndAt(text: ByteText, offset: number): "\n" | "\r\n" {
  const next = text.indexOf("\n", offset);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

export function lineNumberAt(text: ByteText, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
