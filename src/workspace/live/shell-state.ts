import { closeSync, constants, fstatSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { quoted } from "../../core/quoting.js";
import type { CommandResult, ShellState } from "../../core/workspace.js";
import { type Environment, looksSecret } from "../environment.js";

const MOST_REPORT_BYTES = 2 ** 20;
/** They become part of a command, whose length the system limits. */
const MOST_CHARACTERS = 32_000;
/** The shell's own, and those that would have it read a command otherwise than the policy does. */
const NEVER_CARRIED = /^(?:_|PWD|OLDPWD|SHLVL|PS\d|SHELLOPTS|BASHOPTS|IFS|CDPATH|GLOBIGNORE|__\w+)$|\W|^\d/;

/**
 * Bash code that takes up the state, and writes the new one to `file` at its exit, after any code in `__at_exit`.
 * The shell sets the variables itself, since what launches it runs outside the sandbox and must never get them.
 */
export function resumeShell({ cwd, variables = {} }: ShellState, file: string): string {
  expectReport(file);
  const report = `test -f ${quoted(file)} && { pwd -P && printf '\\0' && ${listVariables()} && printf .; } >|${quoted(file)}`;
  return [
    `trap ${quoted(`{ eval "\${__at_exit-}"; ${report} || :; } 9>&2 2>&-`)} EXIT`,
    ...Object.entries(variables)
      .filter(([name]) => !NEVER_CARRIED.test(name))
      .map(([name, value]) => (value === null ? `unset ${name}` : `export ${name}=${onOneLine(value)}`)),
    ...(cwd ? [`cd ${onOneLine(cwd)} || { echo 'The command was not run.'; exit 1; }`] : []),
    // On the command's own first line, so that its line numbers hold.
    "",
  ].join("; ");
}

/** Only GNU's `env` is sure to know `-0`, and not every bash on Linux has `compgen`. */
function listVariables(): string {
  if (process.platform === "linux") return "command -p env -0";
  return `compgen -e | while IFS= read -r __name; do printf '%s=%s\\0' "$__name" "\${!__name-}"; done`;
}

/** The shell writes only to a file that exists, so a job that ends later leaves no variables lying about. */
function expectReport(file: string): void {
  try {
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch {
    // A full disk costs the state, not the command.
  }
}

function onOneLine(text: string): string {
  return quoted(text).split("\n").join("'$'\\n''");
}

/** How the shell ended, against how a fresh one starts. Nothing if it did not say, as after `exec`. */
export function shellLeft(file: string, fresh: { cwd: string; env: Environment }): Pick<CommandResult, "shell"> {
  const [folder, ...entries] = takeReport(file).split("\0");
  if (!folder?.startsWith("/") || entries.pop() !== ".") return {};
  const now = new Map(entries.map((entry) => entry.split(/=(.*)/s, 2) as [string, string]));
  const variables: Record<string, string | null> = {};
  const dropped: string[] = [];
  let room = MOST_CHARACTERS;
  for (const name of [...new Set([...Object.keys(fresh.env), ...now.keys()])].sort()) {
    const value = now.get(name);
    if (value === fresh.env[name] || NEVER_CARRIED.test(name)) continue;
    const size = name.length + (value?.length ?? 0);
    // The state is stored in the session's log, which is no place for a secret.
    if (size > room || (value !== undefined && looksSecret(name, value))) dropped.push(name);
    else [variables[name], room] = [value ?? null, room - size];
  }
  const cwd = folder.slice(0, -1);
  return {
    shell: {
      ...(cwd !== fresh.cwd && { cwd }),
      ...(room < MOST_CHARACTERS && { variables }),
      ...(dropped.length > 0 && { dropped }),
    },
  };
}

/** The command could have left anything there, such as a link to a hidden file or a pipe. */
function takeReport(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    rmSync(file);
    const entry = fstatSync(descriptor);
    return entry.isFile() && entry.size < MOST_REPORT_BYTES ? readFileSync(descriptor, "utf8") : "";
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
