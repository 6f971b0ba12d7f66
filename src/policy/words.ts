/** Stands in a word for whatever only running the command would tell. No real word can hold it. */
export const UNKNOWN = "\0";

/** Where text came from, when that makes it risky to run or to act on. */
export type Origin = "download" | "decoder" | "process-list";

export interface Word {
  /** The best guess at what the program receives, with `~` for the home folder. */
  value: string;
  /** As it was typed, which matters in Windows' spellings, where a backslash escapes nothing. */
  raw: string;
  /** The value is certain, but for the expansion of a glob. */
  known: boolean;
  origin?: Origin;
}

/** One program that a command would start. */
export interface Part {
  /** The program's name without its folder or `.exe`, in lower case. */
  program: string;
  /** The name as given, then the arguments. */
  words: Word[];
  args: Word[];
  /** The variables set for it alone, as `NAME=value`. */
  assignments: string[];
  cwd: string;
  /** Its standard input, where the command spells that out. */
  input?: string;
  inputOrigin?: Origin;
}

export interface Hazard {
  decision: "ask" | "deny";
  reason: string;
}

export function ask(reason: string): Hazard {
  return { decision: "ask", reason };
}

export function deny(reason: string): Hazard {
  return { decision: "deny", reason };
}

export const ERASES = deny("It erases or repartitions a disk.");
export const HALTS = deny("It shuts down or restarts the machine.");
export const KILLS = ask(
  "It ends processes by name, which can hit ones that are not this task's. Stop a background command with the job tool.",
);
export const DELETES_MANY = ask("It deletes files that the command does not name.");
export const RUNS_ENCODED = ask("It runs encoded text, which cannot be checked.");

export function literal(value: string): Word {
  return { value, raw: value, known: true };
}

export function guess(value: string, origin?: Origin): Word {
  return { value, raw: value.replaceAll(UNKNOWN, "…"), known: false, origin };
}

export function valuesOf(words: readonly Word[]): string[] {
  return words.map(({ value }) => value);
}

export function programOf({ value, raw }: Word): string {
  const path = /^["']?[a-z]:\\/i.test(raw) ? raw.replace(/["']/g, "") : value;
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
  return name.toLowerCase().replace(/\.(exe|com)$/, "");
}

export function names(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

/** A table whose keys are lists of names. */
export function byName<Value>(rows: Record<string, Value>): ReadonlyMap<string, Value> {
  return new Map(Object.entries(rows).flatMap(([list, value]) => [...names(list)].map((name) => [name, value])));
}

export interface Options {
  operands: Word[];
  /** The options in the order given, without their dashes. */
  given: { name: string; isLong: boolean; value?: Word }[];
  /** Whether any of these is given. A long one counts when abbreviated, as GNU programs and git allow. */
  has(list: string): boolean;
  values(list: string): Word[];
}

/** `valued` lists the options that take a value. With `inOrder`, the first operand ends the options. */
export function readOptions(args: readonly Word[], valued = "", inOrder = false): Options {
  const takesValue = names(valued);
  const given: Options["given"] = [];
  let operands: Word[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word;
    const text = word.value;
    const isOption = text.startsWith("-") && text !== "-";
    if (text === "--" || (inOrder && !isOption)) {
      operands = operands.concat(args.slice(text === "--" ? index + 1 : index));
      break;
    }
    if (!isOption) operands.push(word);
    else if (text.startsWith("--")) {
      const equals = text.indexOf("=");
      const name = text.slice(2, equals < 0 ? undefined : equals);
      const attached = equals < 0 ? undefined : { ...word, value: text.slice(equals + 1) };
      given.push({ name, isLong: true, value: attached ?? (takesValue.has(name) ? args[++index] : undefined) });
    } else {
      for (let at = 1; at < text.length; at++) {
        const name = text.charAt(at);
        if (!takesValue.has(name)) given.push({ name, isLong: false });
        else {
          const value = at + 1 < text.length ? { ...word, value: text.slice(at + 1) } : args[++index];
          given.push({ name, isLong: false, value });
          break;
        }
      }
    }
  }
  const matching = (list: string): Options["given"] => {
    const wanted = list.split(" ");
    return given.filter(({ name, isLong }) =>
      wanted.some((full) => (isLong ? full.length > 1 && full.startsWith(name) : full === name)),
    );
  };
  return {
    operands,
    given,
    has: (list) => matching(list).length > 0,
    values: (list) => matching(list).flatMap(({ value }) => value ?? []),
  };
}
