// Recall at 5 of `cinch search` on this repository's src/, beside keywords alone. Uses the configured embedder,
// and by default downloads the engine and all-MiniLM-L6-v2. A question is answered if a hit is in one of its files,
// which are given by the start of their paths.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Written and labelled by a model that knew the files' names and purposes, before any search was run. */
const QUESTIONS = [
  ["How long do we wait before asking a busy server again?", "models/retry.ts"],
  ["What stops two processes from writing the same session?", "log/lock.ts"],
  ["Where are credentials dropped when a request is redirected?", "models/http.ts"],
  ["How is the size of a prompt guessed without a tokenizer?", "core/tokens.ts"],
  ["Where are terminal escape codes in untrusted text made harmless?", "core/text.ts"],
  ["What happens when the model keeps repeating the same action?", "steps/stall.ts"],
  ["How is a long conversation shortened to fit the window?", "steps/compaction"],
  ["Which settings may a cloned repository change without permission?", "config/trust.ts"],
  ["How do I get my files back after the agent changed them?", "workspace/checkpoints", "cli/commands/undo.ts"],
  ["How are commands isolated on macOS?", "workspace/sandbox/seatbelt.ts"],
  ["Which environment variables are kept from shell commands?", "workspace/environment.ts"],
  ["How does it find a running model server when nothing is configured?", "cli/discovery.ts"],
  ["Where is a downloaded file checked for corruption?", "engine/hub.ts"],
  ["How are weights compressed to eight bits?", "engine/convert/numbers.ts", "engine/convert/to-gguf.ts"],
  ["How is a JSON Schema turned into rules that restrict generation?", "engine/grammar.ts"],
  [
    "What lets an edit succeed when the whitespace does not match exactly?",
    "tools/editing/loose.ts",
    "tools/editing/indentation.ts",
  ],
  ["Where is read_file mapped to the real tool name?", "tools/spellings.ts"],
  ["How is a web page converted to readable text?", "tools/web/markdown.ts", "tools/web/page.ts"],
  ["What keeps webfetch away from private network addresses?", "tools/web/addresses.ts"],
  ["Which git subcommands count as dangerous?", "policy/git.ts"],
  ["How are spending limits on turns and tokens enforced?", "budget/"],
  ["What runs the tests before a task may be called finished?", "steps/gate.ts", "steps/verifiers.ts"],
  ["How is a message typed during a run delivered to the model?", "steps/steering.ts"],
  ["Where is source code coloured in the terminal?", "tui/markdown/highlight.ts"],
  ["How does the user write a prompt in vim or another editor?", "tui/external-editor.ts"],
  ["How are tasks shared between several machines?", "batch/queue", "batch/worker.ts"],
  ["How is the confidence interval of a pass rate computed?", "eval/statistics.ts"],
  ["What exit status does a cancelled run have?", "cli/exit-codes.ts"],
  ["How is a tool call recovered when the model writes it as plain text?", "models/recover"],
  ["What happens when standard input is a pipe that never sends anything?", "cli/piped-input.ts"],
];

const root = join(import.meta.dirname, "..");
const copy = mkdtempSync(join(tmpdir(), "cinch-recall-"));
const cinch = (...args) =>
  execFileSync(process.execPath, [join(root, "dist/cinch.cjs"), ...args], {
    cwd: copy,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });

try {
  cpSync(join(root, "src"), copy, { recursive: true });
  process.stdout.write(cinch("index", "--yes"));
  for (const [label, ...flags] of [["Keywords alone", "--keywords"], ["Meaning and keywords"]]) {
    const missed = QUESTIONS.filter(([question, ...files]) => {
      const lines = cinch("search", "--json", "--limit", "5", ...flags, question)
        .split("\n")
        .filter(Boolean);
      return !lines.some((line) => files.some((file) => JSON.parse(line).path.startsWith(file)));
    });
    console.log(`${label}: ${QUESTIONS.length - missed.length} of ${QUESTIONS.length}`);
    for (const [question] of missed) console.log(`  missed: ${question}`);
  }
} finally {
  cinch("index", "--delete");
  rmSync(copy, { recursive: true });
}
