export interface Header {
  kind: "Add File" | "Update File" | "Delete File" | "Move to";
  path: string;
}

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to):(.+)$/;

/** The parser and the tool's effects both read headers here, so a patch touches no file that was not declared. */
export function headerOf(line: string): Header | undefined {
  const [, kind, path] = HEADER.exec(line.trim()) ?? [];
  return path ? { kind: kind as Header["kind"], path: path.trim() } : undefined;
}

export function patchedPaths(patch: string, kinds?: readonly Header["kind"][]): string[] {
  const headers = patch.split("\n").flatMap((line) => headerOf(line) ?? []);
  return [...new Set(headers.filter(({ kind }) => kinds?.includes(kind) ?? true).map(({ path }) => path))];
}
