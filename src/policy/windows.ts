import { isEverything, isVitalOnWindows } from "./places.js";
import { ask, byName, deny, type Hazard, type Part } from "./words.js";

/** The arguments as Windows splits them, in lower case. */
function windowsArguments({ args }: Part): string[] {
  const typed = args.map(({ raw }) => raw.toLowerCase()).join(" ");
  return (typed.match(/(?:"[^"]*"?|'[^']*'?|[^\s"',])+/g) ?? []).flatMap((word) =>
    /^(?:\/[a-z])+$/.test(word) ? word.split(/(?=\/)/) : word.replace(/["']/g, "").replaceAll("\\\\", "\\"),
  );
}

function removal(args: string[]): Hazard | undefined {
  const isRecursive = args.some((word) => /^\/\/?s$|^-r(?:ec\w*)?(?::\$true)?$/.test(word));
  const targets = args.filter((word) => !/^\/\/?[a-z](?::.*)?$|^-/.test(word));
  const sweeps = targets.some((target) => isEverything(target.split(/[\\/]/).at(-1) ?? ""));
  if (!isRecursive && !sweeps) return undefined;
  const isVital = (target: string): boolean => /^~[\\/]?\*?$/.test(target) || isVitalOnWindows(target);
  if (targets.length === 0 || targets.some(isVital))
    return deny("It deletes a drive, a system folder or a home folder.");
  return ask("It deletes all that is in a folder.");
}

function when(pattern: RegExp, hazard: Hazard): (args: string[]) => Hazard | undefined {
  return (args) => (pattern.test(args.join(" ")) ? hazard : undefined);
}

const ERASES = deny("It erases or repartitions a disk.");

const HAZARDS = byName<(args: string[]) => Hazard | undefined>({
  "del erase rd rmdir ri remove-item": (args) =>
    args.some((word) => /^hk(?:lm|cu):/.test(word)) ? deny("It deletes from the registry.") : removal(args),
  format: when(/^$|(?:^| )[a-z]:/, ERASES),
  "diskpart format-volume clear-disk remove-partition initialize-disk": () => ERASES,
  "powershell pwsh": when(/(?:^| )-(?:ec?|enc\w*) /, ask("It runs encoded text, which cannot be checked.")),
  cipher: when(/\/w/, ERASES),
  reg: (args) =>
    when(/^delete\b/, deny("It deletes from the registry."))(args) ??
    when(/^(?:add|import|restore)\b/, ask("It changes the registry."))(args),
  bcdedit: when(/\/(?:delete|set|import)/, deny("It changes how the machine starts.")),
  "vssadmin wbadmin": when(/^delete\b/, deny("It deletes the machine's backups.")),
  "stop-computer restart-computer": () => deny("It shuts down or restarts the machine."),
  "taskkill stop-process spps": when(
    /^$|\/im\b|\/fi\b|-(?:process)?name\b|^-force$/,
    ask(
      "It ends processes by name, which can hit ones that are not this task's. Stop a background command with the job tool.",
    ),
  ),
});

/** These are judged on every platform, since a command may reach Windows through WSL or SSH. */
export function windowsHazard(part: Part): Hazard | undefined {
  return HAZARDS.get(part.program)?.(windowsArguments(part));
}
