import { win32 } from "node:path";
import { type Environment, variableOf } from "./environment.js";
import { findProgram, isProgram, windowsProgram } from "./paths.js";

export interface Shell {
  name: string;
  /** The program and arguments that run a command. */
  argv(command: string): string[];
  /** The variables that it needs for that. */
  env?(command: string): Environment;
}

export function posixShell(folders: readonly string[]): Shell {
  const bash = findProgram("bash", [...folders, "/bin", "/usr/bin"]);
  // With a socket for its input, bash would take itself for a remote shell and read ~/.bashrc.
  const program = bash ? [bash, "--norc"] : ["/bin/sh"];
  return { name: bash ? "bash" : "sh", argv: (command) => [...program, "-c", "--", command] };
}

/** Git's bash where there is one, since models know it best. The `bash.exe` in System32 starts another system. */
export function windowsShell(env: Environment, exists: (path: string) => boolean = isProgram): Shell {
  const folders = (variableOf(env, "PATH") ?? "").split(";").filter((folder) => win32.isAbsolute(folder));
  const installations = [
    // Git's program is in cmd\, or for a user of its bash in mingw64\bin\.
    ...folders
      .filter((folder) => exists(win32.join(folder, "git.exe")))
      .flatMap((folder) => [`${folder}\\..`, `${folder}\\..\\..`]),
    `${variableOf(env, "PROGRAMFILES") ?? "C:\\Program Files"}\\Git`,
  ];
  const bash = installations.map((folder) => win32.join(folder, "bin", "bash.exe")).find(exists);
  // It reads backslashes and wildcards on its command line by rules of its own, and would run another text than was judged.
  if (bash)
    return {
      name: "bash",
      argv: () => [bash, "-c", 'eval "$CINCH_COMMAND"'],
      env: (CINCH_COMMAND) => ({ CINCH_COMMAND }),
    };

  const builtIn = windowsProgram("WindowsPowerShell\\v1.0\\powershell.exe", env);
  const powershell = folders.map((folder) => win32.join(folder, "pwsh.exe")).find(exists) ?? builtIn;
  return { name: "powershell", argv: (command) => [powershell, ...POWERSHELL_FLAGS, powershellScript(command)] };
}

const POWERSHELL_FLAGS = ["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"];

/** Left alone, PowerShell writes in a legacy code page, and turns every failure into exit code 1. */
function powershellScript(command: string): string {
  const encoding = "try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new() } catch {}";
  const isMissing = "$Error[0].Exception -is [Management.Automation.CommandNotFoundException]";
  const code = `if (${isMissing}) { 127 } elseif ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }`;
  return `${encoding}\n${command}\nif (-not $?) { exit $(${code}) }`;
}
