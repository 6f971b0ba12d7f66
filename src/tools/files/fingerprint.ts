/** Tells versions of a file apart. It guards against accidents, so a checksum is enough. */
export function fingerprint(bytes: Uint8Array): string {
  // zlib is loaded here to keep it out of start-up.
  return `${bytes.length}-${process.getBuiltinModule("node:zlib").crc32(bytes).toString(16)}`;
}

/** The fingerprint of a file of which the model has seen only the first `lines`. */
export function partFingerprint(whole: string, lines: number): string {
  return `${whole}/${lines}`;
}

/** How many lines of this version the model has seen from the top: infinity for all, nothing if it saw another. */
export function linesSeen(seen: string | undefined, whole: string): number | undefined {
  const [version, lines = Number.POSITIVE_INFINITY] = seen?.split("/") ?? [];
  return version === whole ? Number(lines) : undefined;
}
