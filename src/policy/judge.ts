import { oneLine } from "../core/text.js";
import type { Effect } from "../core/tool.js";
import type { Verdict, Workspace } from "../core/workspace.js";
import { gitChangesRepository } from "./git.js";
import { hazardOf, redirectHazard } from "./hazards.js";
import { type Location, posixSpelling, resolveFrom } from "./places.js";
import { asBash, powershellOnlyReads } from "./powershell.js";
import { isSystemProgram, onlyReads } from "./readers.js";
import { matches } from "./rules.js";
import { isHarmlessAssignment, type Operation, operationsOf } from "./shell.js";
import type { CommandVerdict, Rule } from "./types.js";
import { type Part, UNKNOWN, valuesOf, type Word } from "./words.js";

/** The verdict on one part of a command. */
export interface Finding extends CommandVerdict {
  /** One of the user's rules allows it. */
  isVouchedFor: boolean;
  /** What an answer of `always` covers: this part's exact words, or the whole command where words alone do not tell. */
  key: string;
  /** Each argument as a path, whether or not it is one. */
  paths: string[];
}

const STRICTNESS: Record<Verdict["decision"], number> = { allow: 0, ask: 1, deny: 2 };
const RULE_VERBS: Record<Verdict["decision"], string> = { allow: "allows", ask: "asks before", deny: "forbids" };
const ONLY_READS = "It only reads.";
const ORDINARY = "Nothing in it is known to be risky. It may change files, within the sandbox.";
const UNCLEAR = "Not all of it can be understood beforehand, so it may change files, within the sandbox.";

function strictest<Item extends Pick<Verdict, "decision">>(items: readonly Item[]): Item | undefined {
  return items.reduce<Item | undefined>(
    (most, item) => (!most || STRICTNESS[item.decision] > STRICTNESS[most.decision] ? item : most),
    undefined,
  );
}

/** Where the command of an effect would really run. */
export function locationOf({ shell, job }: Effect & { kind: "exec" }, workspace: Workspace): Location {
  const isInput = job !== undefined;
  const state = isInput ? workspace.jobs().find(({ id }) => id === job)?.shell : shell;
  const { root, cwd } = workspace;
  return { root, cwd: state?.cwd ?? cwd, shell: workspace.shell, variables: state?.variables, isInput };
}

export function examineCommand(command: string, rules: readonly Rule[] = [], location?: Location): Finding[] {
  const start = posixSpelling(location?.cwd ?? ".");
  const isPowerShell = /powershell|pwsh/.test(location?.shell ?? "");
  const translated = isPowerShell ? asBash(command) : location?.shell === "cmd" ? undefined : command;
  const variables = location?.variables;
  const whole = `command ${JSON.stringify([start, command, ...(variables ? [variables] : [])])}`;
  const keyOf = (cwd: string, lead: string[], words: Word[]): string =>
    words.every(({ known }) => known) && !cwd.includes(UNKNOWN)
      ? `part ${JSON.stringify([cwd, ...lead, ...valuesOf(words)])}`
      : whole;

  function examine(operation: Operation): Finding {
    const plain = { decision: "allow" as const, isVouchedFor: false, paths: [] };
    if (operation.kind === "unclear")
      return { ...plain, reason: UNCLEAR, readOnly: false, key: whole, ...operation.hazard };
    if (operation.kind === "redirect") {
      const { target, writes, cwd } = operation;
      const readOnly = writes
        ? target.known && /^\/dev\/(?:null|stdout|stderr)$/.test(target.value)
        : !/^\/dev\/(?:tcp|udp)\//.test(target.value);
      const key = keyOf(cwd, [writes ? ">" : "<"], [target]);
      return {
        ...plain,
        reason: ORDINARY,
        readOnly,
        key,
        paths: writes ? [] : pathsIn([target], cwd),
        ...redirectHazard(target, writes, cwd, location),
      };
    }
    const { part, wrapped, parent } = operation;
    const isUnaltered = part.assignments.every(isHarmlessAssignment);
    const readOnly = isPowerShell
      ? powershellOnlyReads(part)
      : isUnaltered && isSystemProgram(part) && (wrapped?.isTransparent ?? onlyReads(part));
    const hazard = hazardOf(part, parent, location);
    const rule = strictest(rules.filter((candidate) => matches(candidate, part)));
    const dependsOnInput = part.input !== undefined || part.inputOrigin !== undefined;
    const key = dependsOnInput ? whole : keyOf(part.cwd, part.assignments, part.words);
    if (rule && hazard?.decision !== "deny") {
      const reason = `A rule ${RULE_VERBS[rule.decision]} \`${rule.prefix.join(" ")}\`.${rule.reason ? ` ${rule.reason}` : ""}`;
      return {
        decision: rule.decision,
        reason,
        readOnly,
        key,
        paths: [],
        isVouchedFor: rule.decision === "allow" && isUnaltered,
      };
    }
    const reason = hazard ? `\`${textOf(part)}\`: ${hazard.reason}` : ORDINARY;
    return { ...plain, ...hazard, reason, readOnly, key, paths: pathsIn(part.args, part.cwd) };
  }
  // What cannot be put into bash's terms is still searched for hazards as it stands.
  const operations = operationsOf(translated ?? command, start, variables);
  if (translated === undefined || location?.isInput) operations.push({ kind: "unclear" });
  return operations.map(examine);
}

function pathsIn(words: readonly Word[], cwd: string): string[] {
  return words.flatMap(({ value, known }) => {
    const path = value.replace(/^-[\w-]*[=:]?/, "");
    if (!known) return UNKNOWN;
    return /^~|^[\\/]{2}|^\w{2,}::?[\\/](?!\/)/.test(path) ? path : resolveFrom(cwd, path);
  });
}

function textOf({ words }: Part): string {
  // One typed word may have become several.
  const typed = words.filter((word, index) => word.known || word.raw !== words[index - 1]?.raw);
  return oneLine(typed.map(({ raw }) => raw.replaceAll("$__unknown__", "…")).join(" "), 80);
}

/** The strictest verdict on any part of the command. */
export function judgeCommand(command: string, rules: readonly Rule[] = [], location?: Location): CommandVerdict {
  const findings = examineCommand(command, rules, location);
  const readOnly = findings.every((finding) => finding.readOnly);
  const { decision = "allow", reason = "" } = strictest(findings) ?? {};
  if (decision !== "allow") return { decision, readOnly, reason };
  const telling = findings.find((finding) => finding.reason !== ORDINARY);
  return { decision, readOnly, reason: telling?.reason ?? (readOnly ? ONLY_READS : ORDINARY) };
}

export function partsOf(command: string): Part[] {
  return operationsOf(command, ".").flatMap((operation) => (operation.kind === "run" ? operation.part : []));
}

/** Whether some part of the command is git changing its repository, which then must be writable. */
export function changesGit(command: string): boolean {
  return partsOf(command).some(({ program, args }) => program === "git" && gitChangesRepository(args));
}

/** What is wrong with a rule, such as an example of its own that it does not match. */
export function ruleProblem(rule: Rule): string | undefined {
  const [program] = rule.prefix;
  if (!program) return 'Its prefix is empty. Give the first words of a command, such as ["git", "push"].';
  if (/\s/.test(program) && !/[\\/]/.test(program)) {
    return `Its prefix must hold one word an item: ${JSON.stringify(rule.prefix.flatMap((words) => words.trim().split(/\s+/)))}.`;
  }
  const isMatched = (example: string): boolean => partsOf(example).some((part) => matches(rule, part));
  const missed = rule.match?.find((example) => !isMatched(example));
  if (missed !== undefined) return `It does not match its own example \`${missed}\`.`;
  const caught = rule.notMatch?.find(isMatched);
  return caught === undefined ? undefined : `It matches \`${caught}\`, which it lists as a command not to match.`;
}
