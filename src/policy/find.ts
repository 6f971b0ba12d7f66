import { isEverything } from "./places.js";
import { guess, literal, names, UNKNOWN, type Word } from "./words.js";

export interface Find {
  /** What it hands to its actions: the starting points themselves, unless a test narrows them down. */
  found: Word[];
  /** Only such files as compilers and editors leave behind. */
  findsLitter: boolean;
  commands: Word[][];
  deletes: boolean;
  /** It writes a file, or has an argument that might turn out to be an action. */
  mayWrite: boolean;
}

const RUNS = names("-exec -execdir -ok -okdir");
const WRITES = names("-delete -fprint -fprint0 -fprintf -fls");
const NAME_TESTS = names("-name -iname");
const NARROWING =
  names(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -newer -newermt -mtime -mmin
  -atime -amin -ctime -cmin -size -user -group -uid -gid -perm -inum -samefile -links -empty -nouser -nogroup -used -anewer -cnewer`);
const VALUED = names("-type -xtype -maxdepth -mindepth -printf -regextype -fstype");
const LITTER = /^(?:\*\.(?:py[co]|o|class|log|tmp|orig|rej|bak|swp)|\*~|\.DS_Store|__pycache__)$/;

export function readFind(args: readonly Word[]): Find {
  const first = args.findIndex(({ value }) => !/^-[HLPEXdsx]$|^-O\d$/.test(value));
  const rest = first < 0 ? [] : args.slice(first);
  const end = rest.findIndex(({ value }) => /^[-(!]/.test(value));
  const starts = end < 0 ? rest : rest.slice(0, end);
  const expression = rest.slice(starts.length);
  const templates: Word[][] = [];
  const patterns: string[] = [];
  const seen = new Set<string>();
  let isNarrowed = false;
  let mayWrite = starts.some(mayBeOption);
  for (let index = 0; index < expression.length; index++) {
    const word = expression[index] as Word;
    seen.add(word.value);
    if (RUNS.has(word.value)) {
      const template: Word[] = [];
      for (index++; index < expression.length && !endsCommand(expression, index); index++)
        template.push(expression[index] as Word);
      templates.push(template);
      mayWrite ||= index === expression.length;
    } else if (NARROWING.has(word.value) || VALUED.has(word.value)) {
      const operand = /^-(?:empty|no)/.test(word.value) ? undefined : expression[++index];
      if (operand && NAME_TESTS.has(word.value)) patterns.push(operand.value);
      isNarrowed ||= NARROWING.has(word.value) && !isEverything(operand?.value ?? "");
      mayWrite ||=
        operand !== undefined && (mayBeSeveral(operand) || WRITES.has(operand.value) || RUNS.has(operand.value));
    } else mayWrite ||= !word.known || WRITES.has(word.value) || !/^(?:-[a-z\d_-]+|[()!,])$/.test(word.value);
  }
  const roots = starts.length > 0 ? starts : [literal(".")];
  const found = roots.map(({ value }) => guess(isNarrowed ? `${value}/${UNKNOWN}/${UNKNOWN}` : `${value}/*`));
  const fill = (word: Word): Word[] =>
    word.value === "{}" ? found : word.value.includes("{}") ? [guess(word.value.replaceAll("{}", UNKNOWN))] : [word];
  const isPlain = ["!", "-not", "-o", "-or", ","].every((operator) => !seen.has(operator));
  return {
    found,
    findsLitter: isPlain && patterns.some((pattern) => LITTER.test(pattern)),
    commands: templates.map((template) => template.flatMap(fill)),
    deletes: seen.has("-delete"),
    mayWrite,
  };
}

function endsCommand(expression: readonly Word[], index: number): boolean {
  const value = expression[index]?.value;
  return value === ";" || (value === "+" && expression[index - 1]?.value === "{}");
}

function mayBeSeveral({ known, raw }: Word): boolean {
  return !known && !/^"[^"@]*"$/.test(raw);
}

/** Whether the program could take the word, or a piece of it, for an option that no one has seen. */
export function mayBeOption(word: Word): boolean {
  if (word.known || /^"?\$(?:HOME|PWD|\{HOME\}|\{PWD\}|\(pwd\))[\w./"-]*$/.test(word.raw)) return false;
  return mayBeSeveral(word) || !/^"[\w./]/.test(word.raw);
}
