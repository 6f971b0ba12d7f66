/** The text as one word of a POSIX shell. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The text as one word of PowerShell, or as a part of the string that `open` began. Typographic quotes count there too. */
export function quotedForPowerShell(text: string, open = ""): string {
  if (open === '"') return text.replace(/["“-„`$]/g, "`$&");
  const inner = text.replace(/['‘-‛]/g, "$&$&");
  return open ? inner : `'${inner}'`;
}
