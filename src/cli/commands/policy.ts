import { text } from "node:stream/consumers";
import { approvalsFile, storedApprovals } from "../../app/approvals.js";
import { CinchError } from "../../core/errors.js";
import { quoted } from "../../core/quoting.js";
import { printable } from "../../core/text.js";
import { judgeCommand } from "../../policy/judge.js";
import type { Command, Invocation } from "../../settings/host.js";

const USAGE = ["policy check [--json] -- COMMAND", "policy check [--json] -", "policy approvals"];

export const command: Command = {
  usage: USAGE,
  details:
    "`check` says how a command would be judged, with your rules, and runs nothing. Quote the command to keep your own\n" +
    "shell from acting on it. With `-`, each input line is a command and gets one line back.\n" +
    "`approvals` lists what you have answered `always` to in this project.",
  flags: { json: { help: "Print each verdict as JSON" } },
  async run(invocation) {
    const [action, ...words] = invocation.words;
    if (action === "check" && words.length > 0) await check(words, invocation);
    else if (action === "approvals" && words.length === 0) listApprovals(invocation);
    else {
      const problem =
        action === "check" ? "There is no command to check." : "`cinch policy` takes `check` or `approvals`.";
      throw new CinchError("usage", problem, { fix: "Try: cinch policy check -- 'git push --force'" });
    }
    return 0;
  },
};

async function check(words: string[], { host, settings, flags }: Invocation): Promise<void> {
  const commands = words.length === 1 && words[0] === "-" ? await inputLines() : [commandOf(words)];
  const lines = commands.map((line) => {
    const { decision, readOnly, reason } = judgeCommand(line, settings.rules, host);
    if (flags.json) return `${JSON.stringify({ decision, readOnly, reason })}\n`;
    return `${decision}${readOnly ? " (read-only)" : ""}: ${printable(reason).replaceAll("\n", " ")}\n`;
  });
  process.stdout.write(lines.join(""));
}

async function inputLines(): Promise<string[]> {
  const lines = (await text(process.stdin)).split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Several words have been through the user's shell, which took away the quotes around any with a space in it. */
function commandOf(words: string[]): string {
  const asTyped = (word: string): string => (/^$|[\s'"]/.test(word) ? quoted(word) : word);
  return (words.length === 1 ? words : words.map(asTyped)).join(" ");
}

function listApprovals({ host }: Invocation): void {
  const keys = storedApprovals(host).list();
  for (const key of keys) process.stdout.write(`${printable(key)}\n`);
  host.notify(
    keys.length > 0
      ? `To take one back, delete its line in ${approvalsFile(host)}`
      : "Nothing is always allowed in this project.",
  );
}
