import { readFind } from "./find.js";
import { readGit } from "./git.js";
import { byName, guess, literal, names, type Part, readOptions, UNKNOWN, valuesOf, type Word } from "./words.js";

/** What a program goes on to run. */
export interface Wrapped {
  commands?: Word[][];
  /** Shell source. */
  script?: Word;
  assignments?: string[];
  cwd?: string;
  /** The wrapper adds no effect of its own. */
  isTransparent: boolean;
}

type Unwrap = (part: Part) => Wrapped | undefined;

export const SHELLS = names("sh bash zsh dash ksh ash fish csh tcsh");

/** A wrapper of the form `NAME [OPTIONS] [skip × OPERAND] COMMAND…`. */
function prefix(valued: string, { skip = 0, isTransparent = false } = {}): Unwrap {
  return ({ args }) => {
    const rest = readOptions(args, valued, true).operands.slice(skip);
    return { ...splitAssignments(rest), isTransparent };
  };
}

function splitAssignments(words: Word[]): Pick<Wrapped, "commands" | "assignments"> {
  const start = words.findIndex(({ value }) => !/^\w+=|^-$/.test(value));
  const assignments = valuesOf(start < 0 ? words : words.slice(0, start));
  return { assignments, commands: start < 0 ? [] : [words.slice(start)] };
}

function joined(words: readonly Word[]): Word {
  const origin = words.find((word) => word.origin)?.origin;
  return { ...literal(valuesOf(words).join(" ")), known: words.every(({ known }) => known), origin };
}

function subcommand(verbs: string, valued = ""): Unwrap {
  return (part) => {
    const [verb, ...args] = part.args;
    return verb && names(verbs).has(verb.value) ? prefix(valued)({ ...part, args }) : undefined;
  };
}

const shell: Unwrap = ({ program, args, input }) => {
  const options = readOptions(args, "o O rcfile init-file", true);
  const [first] = options.operands;
  // Other shells read another language, and start-up files can hold anything.
  const isTransparent = /^(?:ba|da)?sh$/.test(program) && options.given.every(({ name }) => /^[celuxo]$/.test(name));
  if (options.has("c")) return first && { script: first, isTransparent };
  if (input !== undefined && readsProgramFromInput(args)) return { script: guess(input), isTransparent: false };
  return undefined;
};

export function readsProgramFromInput(args: readonly Word[]): boolean {
  const options = readOptions(args, "o O", true);
  const file = options.operands[0]?.value;
  return (
    options.has("s") || (!options.has("c e m p n E r") && (file === undefined || file === "-" || file === "/dev/stdin"))
  );
}

const xargs: Unwrap = ({ args, input, inputOrigin }) => {
  const valued = "a d E I J L n P s arg-file delimiter max-args max-procs max-chars process-slot-var";
  const options = readOptions(args, valued, true);
  const items = input?.split(/\s+/).filter(Boolean).slice(0, 64) ?? [UNKNOWN];
  const fed = items.map((item) => guess(item, inputOrigin));
  const marker = options.values("I J replace")[0]?.value || (options.has("i replace") ? "{}" : undefined);
  const template = options.operands.length > 0 ? options.operands : [literal("echo")];
  const fill = (word: Word): Word[] => {
    if (marker === undefined || !word.value.includes(marker)) return [word];
    return word.value === marker ? fed : [guess(word.value.replaceAll(marker, UNKNOWN), inputOrigin)];
  };
  return {
    commands: [marker ? template.flatMap(fill) : [...template, ...fed]],
    isTransparent: !options.has("process-slot-var"),
  };
};

/** `cmd /c …` and `powershell -Command …`, whose backslashes are kept from the shell parser. */
const windowsShell: Unwrap = ({ args }) => {
  const flag = args.findIndex(({ value }) => /^(?:\/\/?[ck]|-c(?:ommand)?)$/i.test(value));
  const rest = flag < 0 ? args.filter(({ value }) => !value.startsWith("-")) : args.slice(flag + 1);
  const typed = rest.map(({ raw }) => raw).join(" ");
  const source = rest.length === 1 ? typed.replace(/^["']|["']$/g, "") : typed;
  return { script: guess(source.replaceAll("\\", "\\\\")), isTransparent: false };
};

const WRAPPERS = byName<Unwrap>({
  [[...SHELLS].join(" ")]: shell,
  "cmd powershell pwsh": windowsShell,
  "sudo doas pkexec run0": prefix("u g h p C D R T U r t user group host prompt chdir chroot"),
  "su runuser script": ({ args }) => ({
    script: readOptions(args, "c command").values("c command")[0],
    isTransparent: false,
  }),
  nice: prefix("n adjustment", { isTransparent: true }),
  timeout: prefix("k s kill-after signal", { skip: 1, isTransparent: true }),
  stdbuf: prefix("i o e input output error", { isTransparent: true }),
  "builtin busybox": prefix("", { isTransparent: true }),
  "nohup setsid unbuffer chronic caffeinate fakeroot toybox unshare xvfb-run cross-env wsl": prefix(""),
  "npx bunx uvx": prefix("p package from with"),
  exec: prefix("a"),
  time: prefix("f o format output"),
  ionice: prefix("c n p class classdata"),
  "strace ltrace": prefix("e o p s u E P"),
  "chroot taskset chrt": prefix("", { skip: 1 }),
  "uv poetry pipenv pdm conda": subcommand("run", "n p with python project name"),
  "bundle npm pnpm yarn": subcommand("exec dlx"),
  xargs,
  command: (part) =>
    readOptions(part.args, "", true).has("v V") ? { isTransparent: true } : prefix("", { isTransparent: true })(part),
  env({ args }) {
    const options = readOptions(args, "u C S P a unset chdir split-string argv0", true);
    const split = options.values("S split-string");
    if (split.length > 0) return { script: joined([...split, ...options.operands]), isTransparent: false };
    const isTransparent = options.given.every(({ name }) =>
      /^(?:[iu0C]|unset|chdir|null|ignore-environment)$/.test(name),
    );
    return { ...splitAssignments(options.operands), cwd: options.values("C chdir")[0]?.value, isTransparent };
  },
  flock(part) {
    const [, flag, script] = readOptions(part.args, "w E timeout", true).operands;
    return flag?.value === "-c" ? { script, isTransparent: false } : prefix("w E timeout", { skip: 1 })(part);
  },
  eval: ({ args }) => ({ script: joined(args), isTransparent: false }),
  trap: ({ args }) => ({ script: readOptions(args).operands[0], isTransparent: false }),
  alias: ({ args }) => ({
    script: guess(args.map(({ value }) => value.replace(/^[^=]*=?/, "")).join("\n")),
    isTransparent: false,
  }),
  watch: ({ args }) => ({ script: joined(readOptions(args, "n interval", true).operands), isTransparent: false }),
  ssh: ({ args }) => ({
    script: joined(readOptions(args, "b c D E F i J L l m o p R S W", true).operands.slice(1)),
    cwd: "~",
    isTransparent: false,
  }),
  parallel({ args }) {
    const { operands } = readOptions(args, "j n N S jobs", true);
    return { script: guess(`${joined(operands).value.replace(/ :::+ /g, " ")} ${UNKNOWN}`), isTransparent: false };
  },
  find({ args }) {
    const { commands, mayWrite } = readFind(args);
    return { commands, isTransparent: !mayWrite };
  },
  "fd fdfind"({ args }) {
    const flag = args.findIndex(({ value }) => /^(?:-[xX]|--exec(?:-batch)?)$/.test(value));
    return flag < 0 ? undefined : { commands: [[...args.slice(flag + 1), guess(UNKNOWN)]], isTransparent: false };
  },
  git({ args }) {
    const { global, verb, args: rest } = readGit(args);
    const setting = valuesOf(global.values("c")).findLast((text) => text.startsWith(`alias.${verb}=`));
    const alias = setting?.slice(setting.indexOf("=") + 1);
    if (alias !== undefined) {
      const start = alias.startsWith("!") ? alias.slice(1) : `git ${alias}`;
      return { script: guess([start, ...rest.map(({ raw }) => raw)].join(" ")), isTransparent: false };
    }
    if (!/^(?:submodule foreach|bisect run)$/.test(`${verb} ${rest[0]?.value}`)) return undefined;
    return { script: joined(readOptions(rest.slice(1), "", true).operands), isTransparent: false };
  },
});

export function unwrap(part: Part): Wrapped | undefined {
  return WRAPPERS.get(part.program)?.(part);
}
