// macOS and Windows know one file by many paths. Each must come to the one that the zones name, or be refused.
import { win32 } from "node:path";

/** Equal for two paths that differ only in what the platform's usual file system ignores. */
export function comparable(path: string, platform: NodeJS.Platform = process.platform): string {
  if (platform === "win32") return path.toLowerCase();
  // By way of capitals, ß becomes ss and a ligature its letters, as in APFS.
  return platform === "darwin" ? path.normalize("NFD").toUpperCase().toLowerCase().normalize("NFD") : path;
}

/** Without the prefixes that lead to the same place, and that resolving links leaves alone. */
export function plainSpelling(path: string, platform: NodeJS.Platform = process.platform): string {
  if (platform === "darwin") return path.replace(/^\/System\/Volumes\/Data(?=\/)/i, "");
  if (platform !== "win32") return path;
  return (
    path
      .replace(/^[\\/]{2}[?.][\\/](?=[a-z]:[\\/])/i, "")
      .replace(/^[\\/]{2}[?.][\\/]UNC[\\/]/i, "\\\\")
      // As Git's bash prints it.
      .replace(/^\/([a-z])(?:\/|$)/i, (_, drive: string) => `${drive.toUpperCase()}:\\`)
  );
}

const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;
const BY_NUMBER_OR_FORK = /^\/\.(?:vol|file|nofollow|resolve)\/|\/\.\.namedfork\//i;

/** Why an absolute path must not even be looked at. `known` are the folders that the user has chosen. */
export function spellingProblem(
  path: string,
  known: readonly string[],
  platform: NodeJS.Platform = process.platform,
): string | undefined {
  if (platform === "darwin" && BY_NUMBER_OR_FORK.test(path)) return "Use the file's ordinary path.";
  if (platform !== "win32") return undefined;
  const rootOf = (each: string): string => win32.resolve(win32.parse(each).root).toLowerCase();
  // Looking would send the user's credentials to that machine, and \\localhost\C$ would lead round what is hidden.
  if (path.startsWith("\\\\") && !known.some((folder) => rootOf(folder) === rootOf(path)))
    return "It is a device or on a network share, other than the project's own.";
  for (const name of path.slice(win32.parse(path).root.length).split("\\")) {
    if (DEVICE.test(name)) return `Windows keeps the name ${name} for a device. Choose another.`;
    if (/[. ]$/.test(name)) return "On Windows a name cannot end in a dot or a space.";
    if (/[<>:"|?*]/.test(name)) return 'On Windows a name cannot hold < > : " | ? or *.';
  }
  return undefined;
}
