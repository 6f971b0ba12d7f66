import { mayBeOption } from "./find.js";
import { gitOnlyReads } from "./git.js";
import { isHarmlessAssignment } from "./shell.js";
import { byName, names, type Options, type Part, readOptions, UNKNOWN, valuesOf, type Word } from "./words.js";

type Test = (args: Word[]) => boolean;

/** No argument makes these write a file or start a program. */
const ALWAYS =
  names(`: true false cd pushd popd pwd echo exit sleep wait ls dir vdir cat tac nl head tail wc cut paste join comm
  tr rev fold fmt expand unexpand column od hexdump strings grep egrep fgrep zcat zgrep bzcat xzcat cmp diff stat du df
  basename dirname realpath readlink which whereis type whoami id groups uname arch nproc uptime free ps pgrep pidof printenv
  seq expr factor numfmt md5sum sha1sum sha256sum sha512sum shasum cksum b2sum md5 jq cal locale tty who getconf lscpu
  get-childitem get-content get-location get-item select-string test-path findstr`);

/** Asking these for their version starts nothing of the project's. */
const VERSIONED = names(
  "node npm python python3 pip pip3 ruby perl java javac gcc g++ clang make cmake git rg bash tsc deno bun",
);

/** Reads, unless it is given one of the options in `writing`, or an argument that might be one. */
function unless(writing: string, valued = "", accepts: (options: Options) => boolean = () => true): Test {
  return (args) => {
    const options = readOptions(args, valued);
    return !args.some(mayBeOption) && !options.has(writing) && accepts(options);
  };
}

/** A second operand would be the file to write, and a glob may become two. */
function oneFile({ operands }: Options): boolean {
  return operands.length <= 1 && !operands.some(({ value }) => /[*?[]/.test(value));
}

const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|[+~]\d+|/(?:\\.|[^/\\\n])*/[IM]*)`;
const SED_FIELD = String.raw`(?:\\.|(?!\1)[^\\\n])*\1`;
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?: *, *${SED_ADDRESS})? *)?(?:! *)?(?:[{}pPdDnNgGhHxlz=]|[qQ]\d*|[sy]([^\\\n\w\s[\]])${SED_FIELD}${SED_FIELD}[gpiImM\d]*(?=[\s;}]|$))`,
  "gy",
);

/** Only programs made wholly of the commands that print pass; `w`, `e` and whatever is not recognised do not. */
function sedOnlyPrints(options: Options): boolean {
  const given = options.values("e expression");
  const programs = given.length > 0 ? given : options.operands.slice(0, 1);
  return programs.every(
    ({ known, value }) => known && value.length < 2000 && /^[\s;]*$/.test(value.replace(SED_COMMAND, "")),
  );
}

/** In awk a `>` writes only after `print`, so a comparison that comes before any is harmless. */
function awkOnlyPrints({ operands: [program], given }: Options): boolean {
  if (!program?.known || given.some(({ name }) => name !== "F" && name !== "v")) return false;
  const code = program.value.replaceAll("||", "");
  const printsAt = code.indexOf("print");
  return !/system|getline|[|@]/.test(code) && (printsAt < 0 || !code.includes(">", printsAt));
}

const CONDITIONAL = byName<Test>({
  sort: unless("o output compress-program", "k t S T key field-separator"),
  uniq: unless("", "f s w", oneFile),
  xxd: unless("r", "c g l o s", oneFile),
  base64: unless("o output"),
  shuf: unless("o output", "n i"),
  tree: unless("o R", "L I P"),
  file: unless("C compile"),
  rg: unless("pre hostname-bin z search-zip", "e g t T A B C m glob regexp"),
  "fd fdfind": unless("x X exec exec-batch", "e t d E"),
  yq: unless("i inplace in-place s split-exp"),
  date: unless("s set", "d r f I date reference", ({ operands }) =>
    operands.every(({ value }) => value.startsWith("+")),
  ),
  hostname: unless("F b file boot", "", ({ operands }) => operands.length === 0),
  "sed gsed": unless("i I in-place f file", "e l expression", sedOnlyPrints),
  "awk gawk mawk nawk": unless("", "F v", awkOnlyPrints),
  tee: (args) => readOptions(args).operands.every(({ known, value }) => known && value === "/dev/null"),
  printf: ([format]) => format !== undefined && !mayBeOption(format) && !format.value.startsWith("-v"),
  "test [": (args) =>
    args.every(
      ({ value, known }, index) => !/^-[vR]$/.test(value) && (known || /^-[a-z]$/.test(args[index - 1]?.value ?? "")),
    ),
  read: (args) =>
    args.every(({ known, value }) => known && (value === "-r" || isHarmlessAssignment(`${value}=${UNKNOWN}`))),
  set: (args) => valuesOf(args).every((value) => /^(?:[-+][euxo]+|pipefail)$/.test(value)),
  "node npm": (args) => args.length === 1 && args[0]?.raw === "-v",
  "python python3": (args) => args.length === 1 && args[0]?.raw === "-V",
  git: gitOnlyReads,
});

/** A program of the project's own may be called `ls` too. */
export function isSystemProgram({ program, words: [name] }: Part): boolean {
  const value = name?.known ? name.value.replace(/^(?:\/usr)?\/bin\//, "") : "";
  return value === program || (program.includes("-") && value.toLowerCase() === program);
}

export function onlyReads({ program, args }: Part): boolean {
  if (VERSIONED.has(program) && args.length === 1 && args[0]?.raw === "--version") return true;
  return ALWAYS.has(program) || (CONDITIONAL.get(program)?.(args) ?? false);
}
