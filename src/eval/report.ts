import { count, oneLine } from "../core/text.js";
import { table } from "../present/table.js";
import { type Comparison, type Summary, summarize, type TaskResult, total } from "./results.js";

const percent = (share: number): string => `${Math.round(share * 100)}%`;
const verdict = (passed: boolean): string => (passed ? "pass" : "fail");

function rateOf({ passed, tasks, rate, interval: [low, high] }: Summary): string {
  return `${passed} of ${tasks}, ${percent(rate)} (95% interval ${percent(low)} to ${percent(high)})`;
}

function cacheShare({ cache: { tokens, cached, estimated } }: Summary): string {
  if (tokens === 0) return "-";
  return `${percent(cached / tokens)} of ${tokens} tokens${estimated > 0 ? ` (${percent(estimated / tokens)} of them by estimate)` : ""}`;
}

function endingOf({ status, detail }: TaskResult): string {
  return oneLine(detail ? `${status}: ${detail}` : status, 60);
}

/** One column for each summary. Another agent's tokens and slips are not known. */
function summaryRows(summaries: Summary[]): string[][] {
  const row = (label: string, cell: (summary: Summary) => string): string[] => [label, ...summaries.map(cell)];
  const known = (label: string, cell: (summary: Summary) => string): string[] =>
    row(label, (summary) => (summary.inputTokens > 0 ? cell(summary) : "-"));
  return [
    row("Passed", rateOf),
    row("Done, but failed the check", ({ falselyDone }) => String(falselyDone)),
    row("Time", ({ seconds, secondsPerTask }) => `${seconds} s, ${secondsPerTask} s a task`),
    row("Time per solved task", ({ passed, secondsPerSolved }) => `${passed > 0 ? "" : "over "}${secondsPerSolved} s`),
    known("Tokens", ({ inputTokens, outputTokens }) => `${inputTokens} read, ${outputTokens} written`),
    known("Cached after the first request", cacheShare),
    known("Slips", ({ repairs, slips }) => `${repairs} repaired, ${slips} sent back`),
  ];
}

export function progressLine(task: TaskResult): string {
  return `${verdict(task.passed)}  ${task.id} (${endingOf(task)}, ${Math.round(task.seconds)} s)`;
}

export function resultsTable(tasks: TaskResult[]): string {
  const rows = tasks.map((task) => [
    task.id,
    verdict(task.passed),
    String(task.turns ?? "-"),
    task.usage ? String(task.usage.inputTokens + task.usage.outputTokens) : "-",
    task.seconds.toFixed(1),
    task.repairs ? String(total(task.repairs) + total(task.slips)) : "-",
    endingOf(task),
  ]);
  const heading = ["Task", "Check", "Turns", "Tokens", "Seconds", "Slips", "Ended"];
  return `${table([heading, ...rows], [2, 3, 4, 5])}\n${table(summaryRows([summarize(tasks)]))}`;
}

export function comparisonTable({ tasks, summaries, onlyFirst, onlySecond, pValue, leftOut }: Comparison): string {
  const rows = tasks.map(({ id, passed: [first, second] }) => {
    const change = first === second ? "" : `only ${first ? "A" : "B"}`;
    return [id, verdict(first), verdict(second), change];
  });
  const chance = pValue < 0.001 ? "p < 0.001" : `p = ${pValue.toFixed(3)}`;
  const reading = pValue < 0.05 ? "unlikely to be chance" : "which may be chance";
  return [
    table([["Task", "A", "B"], ...rows]),
    table([["", "A", "B"], ...summaryRows(summaries)]),
    `Only A passed ${onlyFirst} and only B passed ${onlySecond}: ${chance}, ${reading}.\n`,
    ...(leftOut > 0 ? [`Left out: ${count(leftOut, "task")} that one run lacks.\n`] : []),
  ].join("\n");
}
