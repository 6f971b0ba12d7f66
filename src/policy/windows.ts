import { isEverything, isVitalOnWindows } from "./places.js";
import {
  ask,
  byName,
  DELETES_MANY,
  deny,
  ERASES,
  HALTS,
  type Hazard,
  KILLS,
  type Part,
  RUNS_ENCODED,
} from "./words.js";

/** The arguments as Windows splits them, in lower case. */
function windowsArguments(typed: string): string[] {
  return (typed.toLowerCase().match(/(?:"[^"]*"?|'[^']*'?|[^\s"',])+/g) ?? []).flatMap((word) =>
    /^(?:\/[a-z])+$/.test(word) ? word.split(/(?=\/)/) : word.replace(/["']/g, "").replaceAll("\\\\", "\\"),
  );
}

function removal(args: string[], { program, input }: Part): Hazard | undefined {
  if (args.some((word) => /^hk(?:lm|cu):/.test(word))) return DELETES_KEYS;
  const pathsIn = (words: string[]): string[] => words.filter((word) => !/^\/\/?[a-z](?::.*)?$|^-/.test(word));
  const targets = pathsIn(args);
  const isVital = (target: string): boolean => /^~[\\/]?\*?$/.test(target) || isVitalOnWindows(target);
  if ((targets.length > 0 ? targets : pathsIn(windowsArguments(input ?? ""))).some(isVital))
    return deny("It deletes a drive, a system folder or a home folder.");
  // No shell that Cinch starts understands this switch, so ordinary work never needs it.
  if (args.some((word) => /^\/\/?s$/.test(word)))
    return deny("It deletes a whole tree with cmd's /s, which is refused wherever it points.");
  if (args.some((word) => /^-r(?:ec\w*)?(?::\$true)?$/.test(word))) return ask("It deletes all that is in a folder.");
  const sweeps = targets.length === 0 || targets.some((target) => isEverything(target.split(/[\\/]/).at(-1) ?? ""));
  return sweeps && program !== "rmdir" ? DELETES_MANY : undefined;
}

function when(pattern: RegExp, hazard: Hazard): (args: string[]) => Hazard | undefined {
  return (args) => (pattern.test(args.join(" ")) ? hazard : undefined);
}

const DELETES_KEYS = deny("It deletes from the registry.");

const HAZARDS = byName<(args: string[], part: Part) => Hazard | undefined>({
  "del erase rd rmdir ri remove-item": removal,
  format: when(/^$|(?:^| )(?:[a-z]:|\/[a-z](?: |:|$)|\/fs:|\/dev\/)/, ERASES),
  "diskpart format-volume clear-disk remove-partition initialize-disk": () => ERASES,
  "powershell pwsh": when(/(?:^| )-(?:ec?|enc\w*) /, RUNS_ENCODED),
  cipher: when(/\/w/, ERASES),
  reg: (args) =>
    when(/^delete\b/, DELETES_KEYS)(args) ?? when(/^(?:add|import|restore)\b/, ask("It changes the registry."))(args),
  bcdedit: when(/\/(?:delete|set|import)/, deny("It changes how the machine starts.")),
  "vssadmin wbadmin": when(/^delete\b/, deny("It deletes the machine's backups.")),
  "stop-computer restart-computer": () => HALTS,
  wmic: when(/\bcall (?:win32)?(?:shutdown|reboot)\b/, HALTS),
  "taskkill stop-process spps": when(/^$|\/im\b|\/fi\b|-(?:process)?name\b|^-force$/, KILLS),
});

/** These are judged on every platform, since a command may reach Windows through WSL or SSH. */
export function windowsHazard(part: Part): Hazard | undefined {
  return HAZARDS.get(part.program)?.(windowsArguments(part.args.map(({ raw }) => raw).join(" ")), part);
}
