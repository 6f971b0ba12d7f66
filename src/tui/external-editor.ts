import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CinchError } from "../core/errors.js";
import type { Host } from "../settings/host.js";

/** The text after the user has edited it in their own editor. */
export async function editElsewhere(text: string, env: Host["env"]): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "cinch-"));
  const file = join(folder, "request.md");
  try {
    writeFileSync(file, text);
    await editFile(file, env);
    return new TextDecoder().decode(readFileSync(file)).trimEnd();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function editFile(file: string, env: Host["env"]): Promise<void> {
  const isWindows = process.platform === "win32";
  const editor = env.VISUAL || env.EDITOR || (isWindows ? "notepad" : "vi");
  // The variable may hold arguments, as in `code --wait`, so a shell reads it.
  const child = isWindows
    ? spawn(`${editor} "%CINCH_FILE%"`, {
        shell: true,
        stdio: "inherit",
        env: { ...process.env, CINCH_FILE: file, NoDefaultCurrentDirectoryInExePath: "1" },
      })
    : spawn("/bin/sh", ["-c", `${editor} "$1"`, "sh", file], { stdio: "inherit" });
  const [exitCode] = await once(child, "exit");
  if (exitCode !== 0)
    throw new CinchError("usage", `The editor (${editor}) failed.`, { fix: "Set EDITOR to the one that you use." });
}
