import { type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word as SyntaxWord } from "unbash";
import { assign, expand, type Variables } from "./expand.js";
import { readFind } from "./find.js";
import { type Location, resolveFrom } from "./places.js";
import {
  ask,
  byName,
  deny,
  type Hazard,
  type Origin,
  type Part,
  programOf,
  UNKNOWN,
  valuesOf,
  type Word,
} from "./words.js";
import { unwrap, type Wrapped } from "./wrappers.js";

/** One thing that a command would do. */
export type Operation =
  | { kind: "run"; part: Part; wrapped?: Wrapped; parent?: Part }
  | { kind: "redirect"; writes: boolean; target: Word; cwd: string }
  /** Something whose effect its text does not tell. */
  | { kind: "unclear"; hazard?: Hazard };

interface Scope {
  readonly operations: Operation[];
  readonly variables: Variables;
  /** Where the text in each variable came from. */
  readonly origins: Map<string, Origin | undefined>;
  /** How much more text may be expanded and parsed, since variables and `eval` can multiply it. */
  readonly budget: { characters: number; parsed: number };
  readonly depth: number;
  /** The wrapper that runs this, and the variables that it sets. */
  readonly parent?: Part;
  readonly assignments: string[];
  /** Shared by all that runs in the same shell, so that a `cd` holds for what follows. */
  readonly shell: { cwd: string };
  readonly input?: string;
  readonly inputOrigin?: Origin;
}

const LONGEST_COMMAND = 1_000_000;
const COST_OF_A_WORD = 16;
const MOST_OPERATIONS = 5000;
const DEEPEST_WRAPPING = 16;
const DEEPEST_SUBSTITUTION = 100;
const TOO_INTRICATE = ask("It is too long or too deeply nested to be checked.");

const ORIGINS = byName<Origin>({
  "curl wget fetch http https nc ncat iwr irm invoke-webrequest invoke-restmethod": "download",
  "base64 base32 xxd openssl rev uudecode": "decoder",
  "pgrep pidof ps lsof fuser get-process": "process-list",
});

/** Programs read their settings from variables in capitals, and these change only how output looks. */
const HARMLESS_ASSIGNMENT =
  /^(?:(?:[a-z_][a-z\d_]*|LC_\w+|LANG|TZ|TERM|COLUMNS|NO_COLOR|IFS|CI)=|(?:GIT_)?PAGER=(?:cat)?$)/;

export function isHarmlessAssignment(text: string): boolean {
  return HARMLESS_ASSIGNMENT.test(text);
}

/** Several layers ask about each command in turn. */
let latest: { key: string; operations: Operation[] } | undefined;

/** All that the command would do, through pipes, substitutions and wrappers, in the order of its text. */
export function operationsOf(command: string, cwd: string, exported: Location["variables"] = {}): Operation[] {
  const key = JSON.stringify([command, cwd, exported]);
  if (latest?.key !== key) latest = { key, operations: analyse(command, cwd, exported) };
  return [...latest.operations];
}

function analyse(command: string, cwd: string, exported: NonNullable<Location["variables"]>): Operation[] {
  if (command.length > LONGEST_COMMAND || nestsTooDeep(command)) return [{ kind: "unclear", hazard: TOO_INTRICATE }];
  const scope: Scope = {
    operations: [],
    variables: new Map(Object.entries(exported).map(([name, value]) => [name, [value || UNKNOWN]])),
    origins: new Map(),
    budget: { characters: LONGEST_COMMAND, parsed: LONGEST_COMMAND + command.length },
    depth: 0,
    assignments: Object.entries(exported).map(([name, value]) => `${name}=${value ?? ""}`),
    shell: { cwd },
  };
  try {
    visit(parse(command), scope);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    unclear(scope, TOO_INTRICATE);
  }
  return scope.operations;
}

/** The parser reads a run of `$(` once for each level, so a rough count comes first. A `case` brings a lone `)`. */
function nestsTooDeep(command: string): boolean {
  let depth = 0;
  for (const [mark] of command.matchAll(/[$<>]\(|\bcase \S{1,80} in\b|\)/g)) {
    depth = mark === ")" ? Math.max(0, depth - 1) : depth + 1;
    if (depth > DEEPEST_SUBSTITUTION) return true;
  }
  return false;
}

function unclear({ operations }: Scope, hazard?: Hazard): void {
  operations.push({ kind: "unclear", hazard });
}

function subshell(scope: Scope): Scope {
  return { ...scope, shell: { ...scope.shell } };
}

function visit(node: SyntaxNode, scope: Scope): void {
  if (node.type === "Command") visitCommand(node, scope);
  else if (node.type === "Pipeline" && node.commands.length > 1) visitPipeline(node.commands, scope);
  else visitOther(node, scope);
}

function visitOther(node: SyntaxNode, scope: Scope): void {
  if (isUnclear(node)) unclear(scope);
  const start = scope.operations.length;
  if (node.type === "Script" && node.errors?.some(({ message }) => /nesting|depth/.test(message)))
    unclear(scope, TOO_INTRICATE);
  if (node.type === "Redirect") visitRedirect(node, scope);
  if (node.type === "For") remember(scope, node.name.value, node.wordlist ?? []);
  if (node.type === "Assignment") remember(scope, node.name, node.value.type === "Word" ? [node.value] : []);
  // Each level of substitution parses all that is inside it again.
  if (node.type === "Script") scope.budget.parsed -= node.end - node.pos;
  if (scope.budget.parsed < 0) throw new RangeError(TOO_INTRICATE.reason);
  const inner = node.type === "Subshell" || node.type === "Script" ? subshell(scope) : scope;
  forEachChild(node, (child) => {
    visit(child, inner);
    if (node.type === "For" && child.type === "Word") scope.origins.set(node.name.value, originSince(scope, start));
  });
  if (node.type === "Assignment") scope.origins.set(node.name, originSince(scope, start));
  if (node.type === "Function" && node.body.type !== "CompoundList") {
    const name = node.name.value;
    const calls = partsSince(scope, start).filter(({ words }) => words[0]?.value === name);
    if (calls.length > 1 && calls.length === partsSince(scope, start).length)
      unclear(scope, deny("It starts processes without end."));
  }
}

/** Bash evaluates a variable in arithmetic or a subscript as code, so such a value could hide a command. */
function isUnclear(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Script":
      return (node.errors?.length ?? 0) > 0;
    case "Function":
    case "Coproc":
    case "Select":
    case "ArithmeticCommandExpansion":
    case "FileDescriptorVariable":
    case "ArrayValue":
    case "Unknown":
    case "Transform":
      return true;
    case "ArithmeticWord":
      return !/^\d+$/.test(node.value);
    case "Slice":
      return !/^[\d -]*$/.test(node.offset.text + (node.length?.text ?? ""));
    case "Default":
      return node.operator.endsWith("=");
    case "ParameterExpansion":
      return node.prefix === "!" || !/^[\d@*]*$/.test(node.index?.text ?? "");
    case "TestUnary":
      return node.operator === "-v" || node.operator === "-R";
    case "TestBinary":
      return /^-(?:eq|ne|[lg][te])$/.test(node.operator) && !/^(?:\d|\$[?#])+$/.test(node.left.text + node.right.text);
    case "Assignment":
      return (
        node.index !== undefined ||
        !isHarmlessAssignment(`${node.name}=${node.value.type === "Word" ? node.value.text : ""}`)
      );
    case "For":
      return !isHarmlessAssignment(`${node.name.value}=${UNKNOWN}`);
    default:
      return false;
  }
}

function expanded(word: SyntaxWord, { variables, budget }: Scope, splits = true): Word[] {
  const words = expand(word, variables, splits);
  for (const { value } of words) budget.characters -= value.length + COST_OF_A_WORD;
  if (budget.characters < 0) throw new RangeError(TOO_INTRICATE.reason);
  return words;
}

function remember(scope: Scope, name: string, words: readonly SyntaxWord[]): void {
  const values = words.flatMap((word) => valuesOf(expanded(word, scope, false)));
  assign(scope.variables, name, values.length > 0 ? values : [UNKNOWN]);
}

function partsSince({ operations }: Scope, start: number): Part[] {
  return operations.slice(start).flatMap((operation) => (operation.kind === "run" ? operation.part : []));
}

function originSince(scope: Scope, start: number): Origin | undefined {
  return partsSince(scope, start).flatMap(({ program }) => ORIGINS.get(program) ?? [])[0];
}

function visitPipeline(commands: readonly SyntaxNode[], scope: Scope): void {
  let { input, inputOrigin } = scope;
  for (const command of commands) {
    const start = scope.operations.length;
    visit(command, { ...subshell(scope), input, inputOrigin });
    const last = partsSince(scope, start).at(-1);
    input = last && outputOf(last);
    inputOrigin ??= originSince(scope, start);
  }
}

function outputOf({ program, args, input }: Part): string | undefined {
  if (program === "cat" && args.length === 0) return input;
  if (program === "find") return valuesOf(readFind(args).found).join("\n");
  if (program === "get-childitem" || program === "gci") return args.map(({ raw }) => raw).join(" ");
  if (program !== "echo" && program !== "printf") return undefined;
  const text = valuesOf(args).filter((value, index) => index > 0 || !/^-[neE]+$|^%s(?:\\n)?$/.test(value));
  return text.join(" ").replaceAll("\\n", "\n");
}

function visitRedirect({ operator, target }: Redirection & { type: "Redirect" }, scope: Scope): void {
  if (!target || (operator.endsWith("&") && /^(?:\d+-?|-)$/.test(target.text))) return;
  for (const word of expanded(target, scope, false)) {
    scope.operations.push({ kind: "redirect", writes: operator.includes(">"), target: word, cwd: scope.shell.cwd });
  }
}

function visitCommand(node: Command, scope: Scope): void {
  const assignments = [...scope.assignments];
  let { input, inputOrigin } = scope;
  for (const assignment of node.prefix) {
    if (assignment.type !== "Assignment") continue;
    if (!node.name || assignment.index) visit(assignment, scope);
    else visit(assignment.value, scope);
    assignments.push(assignment.text);
  }
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word): Word[] => {
    const start = scope.operations.length;
    visit(word, scope);
    if (word.type === "Assignment") return [{ value: word.text, raw: word.text, known: !/[$`]/.test(word.text) }];
    const origin = originSince(scope, start) ?? scope.origins.get(/^"?\$\{?(\w+)/.exec(word.text)?.[1] ?? "");
    return expanded(word, scope).map((field) => ({ ...field, origin }));
  });
  for (const redirect of node.redirects) {
    const start = scope.operations.length;
    visit(redirect, scope);
    inputOrigin ??= originSince(scope, start);
    if (redirect.type === "HereDoc") input = redirect.body.text;
    if (redirect.type === "HereString") input = redirect.target?.value;
  }
  run(words, { ...scope, assignments, input, inputOrigin });
}

function run(words: Word[], scope: Scope): void {
  const [name, ...args] = words;
  if (!name) return;
  if (scope.operations.length > MOST_OPERATIONS || scope.depth > DEEPEST_WRAPPING)
    throw new RangeError(TOO_INTRICATE.reason);
  const { assignments, input, inputOrigin, parent, shell } = scope;
  const part: Part = { program: programOf(name), words, args, assignments, cwd: shell.cwd, input, inputOrigin };
  const wrapped = unwrap(part);
  scope.operations.push({ kind: "run", part, wrapped, parent });
  follow(part, scope);
  if (!wrapped) return;
  const inner: Scope = {
    ...scope,
    depth: scope.depth + 1,
    parent: part,
    assignments: [...assignments, ...(wrapped.assignments ?? [])],
    shell: wrapped.cwd === undefined ? shell : { cwd: resolveFrom(shell.cwd, wrapped.cwd) },
  };
  for (const command of wrapped.commands ?? []) run(command, inner);
  if (!wrapped.script) return;
  if (!wrapped.script.known) unclear(scope);
  visit(parse(wrapped.script.value.replaceAll(UNKNOWN, "$__unknown__")), { ...inner, input: undefined });
}

/** Keeps up with the built-in commands that change the shell's own state. */
function follow({ program, args }: Part, { shell, variables }: Scope): void {
  const operands = (): string[] => valuesOf(args).filter((value) => !/^-./.test(value));
  if (program === "cd" || program === "pushd") {
    const [target = "~"] = operands();
    const cwd = resolveFrom(shell.cwd, target === "-" ? UNKNOWN : target);
    shell.cwd = cwd.length > 4096 ? UNKNOWN : cwd;
  } else if (program === "popd") shell.cwd = UNKNOWN;
  else if (program === "read" || program === "unset") for (const name of operands()) assign(variables, name, [UNKNOWN]);
}
