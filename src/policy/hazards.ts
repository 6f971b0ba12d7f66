import { readFind } from "./find.js";
import { gitHazard } from "./git.js";
import { isEverything, type Location, type Place, placeOf, resolveFrom } from "./places.js";
import { windowsHazard } from "./windows.js";
import {
  ask,
  byName,
  DELETES_MANY,
  deny,
  ERASES,
  HALTS,
  type Hazard,
  KILLS,
  names,
  type Part,
  RUNS_ENCODED,
  readOptions,
  UNKNOWN,
  valuesOf,
  type Word,
} from "./words.js";
import { readsProgramFromInput, SHELLS } from "./wrappers.js";

interface Subject extends Part {
  /** The wrapper that runs it. */
  parent?: Part;
  place(word: Word): Place;
}

type Check = (subject: Subject) => Hazard | undefined | false;

const WIPES = deny("It deletes the root folder, a system folder or a home folder.");
const CHANGES_SYSTEM = ask("It changes the system's own files.");
const SHOWS_SECRETS = ask("It shows a .env file, which usually holds secrets.");

const SECRET_FILE = /(?:^|\/)\.env(?:\*|\.(?!(?:.*\.)?(?:example|sample|template|dist|defaults)$)[^/]+)?$/i;
const INTERPRETER = /^(?:python[\d.]*|node|perl|ruby|php|pwsh|powershell|iex|invoke-expression)$/;
const NAMES_OF_SCRIPTS = names("format init shutdown reboot halt poweroff");
const SCRIPT_RUNNERS = names("npx bunx npm pnpm yarn uv poetry pipenv pdm bundle");
const SYSTEM_PROGRAM = /^(?:\/usr)?\/s?bin\//;
const RUNS_ITS_ARGUMENT = names("eval source .");

function removal({ parent, place }: Subject, targets: Word[], isRecursive: boolean): Hazard | undefined {
  const places = targets.map(place);
  const sweeps = ({ value }: Word): boolean => isEverything(value.slice(value.lastIndexOf("/") + 1));
  if (targets.some((target, index) => places[index] === "vital" && (isRecursive || sweeps(target)))) return WIPES;
  if (places.some((where) => where !== "other" && where !== "scratch")) return CHANGES_SYSTEM;
  const kept = targets.filter((_, index) => places[index] !== "scratch");
  if (kept.length === 0) return undefined;
  if (parent?.program === "find" && readFind(parent.args).findsLitter && kept.every(({ known }) => !known))
    return undefined;
  if (isRecursive) return ask("It deletes a folder and all that is in it.");
  if (kept.some(({ value }) => /(?:^|\/)\.git\/(?!.*\.lock$)/.test(value)))
    return ask("It deletes part of git's own records.");
  if (kept.some(({ value }) => SECRET_FILE.test(value)))
    return ask("It deletes a .env file, of which there is seldom a copy.");
  const isFed = /^(?:find|xargs|parallel|fd|fdfind)$/.test(parent?.program ?? "");
  const isListed = ({ value, raw }: Word): boolean => value.includes(UNKNOWN) && (isFed || /^(?:\$\(|`)/.test(raw));
  return kept.some((target) => sweeps(target) || isListed(target)) ? DELETES_MANY : undefined;
}

function overwrite(place: Place): Hazard | undefined {
  if (place === "disk") return ERASES;
  return place === "system" || place === "vital" ? CHANGES_SYSTEM : undefined;
}

/** For programs whose subcommand tells: the pattern is tried on the words that are not options. */
function verbs(pattern: RegExp, hazard: Hazard): Check {
  return ({ args }) => pattern.test(valuesOf(readOptions(args).operands).join(" ")) && hazard;
}

/** `skip` is 1 where the first operand is a pattern or a program, not a file. */
function shows(skip: number, valued = ""): Check {
  return ({ args }) => {
    const options = readOptions(args, valued);
    const files = options.operands.slice(options.has("e f") ? 0 : skip);
    return (
      files.some(({ value }) => SECRET_FILE.test(value)) && !(skip && options.has("q l c in-place")) && SHOWS_SECRETS
    );
  };
}

const CHECKS = byName<Check>({
  "rm unlink rimraf"(subject) {
    const options = readOptions(subject.args);
    if (options.has("no-preserve-root")) return WIPES;
    return removal(subject, options.operands, subject.program === "rimraf" || options.has("r R recursive"));
  },
  find(subject) {
    const { deletes, found, findsLitter } = readFind(subject.args);
    const hazard = deletes && removal(subject, found, true);
    return hazard && (hazard.decision === "deny" || hazard === CHANGES_SYSTEM ? hazard : !findsLitter && DELETES_MANY);
  },
  mv({ args, place }) {
    const { operands, has } = readOptions(args, "t target-directory");
    const sources = has("t target-directory") ? operands : operands.slice(0, -1);
    if (sources.some((source) => place(source) === "vital"))
      return deny("It moves a system folder or a home folder away.");
    return operands.at(-1)?.value === "/dev/null" && ask("It destroys what it moves.");
  },
  "chmod chown chgrp"({ args, place }) {
    const options = readOptions(args);
    // A mode such as `-x` reads as an option, and the first operand is then a file.
    const targets = options.operands.slice(options.has("r w x reference") ? 0 : 1);
    if (options.has("R recursive") && targets.some((target) => place(target) === "vital"))
      return deny("It changes who may use a whole system folder or home folder.");
    return targets.map(place).map(overwrite).find(Boolean) && CHANGES_SYSTEM;
  },
  rsync({ args, place }) {
    const { given, operands, has } = readOptions(args);
    if (!given.some(({ name }) => /^(?:del|remove-source)/.test(name)) || has("n dry-run")) return false;
    return operands.slice(-1).some((target) => place(target) === "vital") ? WIPES : DELETES_MANY;
  },
  dd: ({ args, place }) =>
    args
      .filter(({ value }) => value.startsWith("of="))
      .map((word) => overwrite(place({ ...word, value: word.value.slice(3) })))[0],
  "tee truncate": ({ args, place }) => readOptions(args, "s").operands.map(place).map(overwrite).find(Boolean),
  cp: ({ args, place }) => args.slice(-1).some((target) => place(target) === "disk") && ERASES,
  "shred srm wipe": ({ args, place }) =>
    args.some((target) => /disk|vital/.test(place(target))) ? ERASES : ask("It destroys files beyond recovery."),
  "mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard lvremove vgremove pvremove": () => ERASES,
  "fdisk sfdisk cfdisk gdisk sgdisk parted": ({ args }) =>
    !valuesOf(args).some((value) => /^(?:-l|--list)$/.test(value)) && ERASES,
  diskutil: verbs(/^(?:erase|zero|random|secureErase|partition|reformat|apfs (?:delete|erase))/i, ERASES),
  "cryptsetup zpool zfs": verbs(/^(?:luksFormat|luksErase|erase|destroy)\b/, ERASES),
  "shutdown reboot halt poweroff": () => HALTS,
  "init telinit": verbs(/^[016]$/, HALTS),
  "systemctl loginctl launchctl": verbs(
    /^(?:start |isolate )?(?:poweroff|reboot|halt|kexec|suspend|hibernate|rescue|emergency)(?:\.target)?(?: |$)/,
    HALTS,
  ),
  "pkill killall killall5 skill": () => KILLS,
  fuser: ({ args }) => readOptions(args).has("k kill") && KILLS,
  kill({ args, inputOrigin }) {
    const first = args[0]?.value ?? "";
    if (/^-[0lL]$/.test(first)) return false;
    const targets = valuesOf(args).slice(/^-[sn]$/.test(first) ? 2 : args.length > 1 && first.startsWith("-") ? 1 : 0);
    if (targets.includes("-1") || targets.includes("1"))
      return deny("It ends every process, or the one that the machine depends on.");
    return (inputOrigin === "process-list" || args.some(({ origin }) => origin === "process-list")) && KILLS;
  },
  "sudo doas su pkexec run0 runuser runas": () => ask("It runs a command as another user."),
  "userdel deluser": ({ args }) =>
    readOptions(args).has("r remove remove-home") ? WIPES : ask("It deletes an account."),
  crontab: ({ args }) => !readOptions(args).has("l") && ask("It replaces or removes the user's scheduled jobs."),
  git: ({ args }) => gitHazard(args),
  "hg svn": verbs(/^(?:revert|purge|strip)\b/, ask("It discards uncommitted changes.")),
  "npm pnpm yarn cargo poetry uv": (subject) =>
    !readOptions(subject.args).has("dry-run") &&
    verbs(
      /^(?:un)?publish(?: |$)|^yank\b/,
      ask("It changes a published package, which cannot be taken back."),
    )(subject),
  "docker podman docker-compose"(subject) {
    const dropsVolumes = valuesOf(subject.args).includes("down") && readOptions(subject.args).has("v volumes");
    const hazard = ask("It deletes containers' data.");
    return dropsVolumes ? hazard : verbs(/^(?:system prune|volume (?:rm|prune))\b/, hazard)(subject);
  },
  "terraform tofu pulumi kubectl helm gh": verbs(
    /^(?:\S+ )?(?:destroy|delete|uninstall)\b/,
    ask("It deletes something remote, which undo cannot bring back."),
  ),
  dropdb: () => ask("It deletes a database."),
  "cat tac nl head tail less more bat strings xxd od base64 cut sort uniq diff": shows(0),
  "grep egrep fgrep rg": shows(1, "e f A B C m g t exclude exclude-dir include glob type"),
  "sed awk": (subject) => !readOptions(subject.args).has("i") && shows(1, "e f F v")(subject),
});

/** Code that no one has seen, because it comes from the network or is disguised. */
function runsUnseenCode({ program, words, args, inputOrigin }: Part): Hazard | undefined {
  const isShell = SHELLS.has(program) || RUNS_ITS_ARGUMENT.has(program);
  const origins = [words[0]?.origin];
  if (isShell || INTERPRETER.test(program)) {
    origins.push(
      readsProgramFromInput(args) ? inputOrigin : undefined,
      readOptions(args, "", true).operands[0]?.origin,
    );
  }
  if (origins.includes("download"))
    return ask("It runs code straight from a download. Save it to a file and read it first.");
  return origins.includes("decoder") ? RUNS_ENCODED : undefined;
}

/** `./scripts/reboot` and `pdm run format` only share a name with the system's program. */
function isProjectScript({ program, words: [name], args, cwd }: Part, parent?: Part): boolean {
  if (!NAMES_OF_SCRIPTS.has(program) || !name?.known) return false;
  if (program === "format" && args.length === 0 && SCRIPT_RUNNERS.has(parent?.program ?? "")) return true;
  return /^(?:\.\/|\w+\/)/.test(name.raw) && !SYSTEM_PROGRAM.test(resolveFrom(cwd, name.value));
}

export function hazardOf(part: Part, parent?: Part, location?: Location): Hazard | undefined {
  if (part.args.length === 1 && /^--(?:help|version)$/.test(part.args[0]?.raw ?? "")) return undefined;
  if (isProjectScript(part, parent)) return undefined;
  const check = CHECKS.get(part.program.replace(/^(mkfs|newfs)[._].*/, "$1"));
  const place = (word: Word): Place => placeOf(word, part.cwd, location);
  return check?.({ ...part, parent, place }) || windowsHazard(part) || runsUnseenCode(part);
}

export function redirectHazard(target: Word, writes: boolean, cwd: string, location?: Location): Hazard | undefined {
  if (writes) return overwrite(placeOf(target, cwd, location));
  return SECRET_FILE.test(target.value) ? SHOWS_SECRETS : undefined;
}
