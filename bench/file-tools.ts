// Times the file tools on large inputs, each at two sizes so that growth shows. Run with `npx tsx bench/file-tools.ts`.
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { explain } from "../src/core/errors.js";
import { isAsk, type ToolContext } from "../src/core/tool.js";
import { codingTools } from "../src/tools/coding.js";
import { localWorkspace } from "../src/workspace/local.js";

const cwd = mkdtempSync(join(tmpdir(), "cinch-bench-"));
const file = join(cwd, "f");
const context: ToolContext = {
  callId: "1",
  signal: new AbortController().signal,
  workspace: localWorkspace({ cwd }),
  outputLimit: 8000,
  progress() {},
  answerTo: () => undefined,
  seen: () => undefined,
};

async function time(label: string, name: string, input: object): Promise<void> {
  const [tool] = codingTools({ only: [name] });
  const start = performance.now();
  const result = await tool?.run({ path: "f", ...input }, context).catch((error) => ({ content: explain(error) }));
  const milliseconds = Math.round(performance.now() - start);
  const answer = result && !isAsk(result) ? JSON.stringify(result.content.slice(0, 40)) : "";
  console.log(`${label.padEnd(32)}${String(milliseconds).padStart(6)} ms  ${answer}`);
}

const code = (lines: number): string =>
  Array.from({ length: lines }, (_, line) => `\tconst v${line} = compute(${line});\n`).join("");
const patch = (old: string): string => `*** Begin Patch\n*** Update File: f\n-${old}\n+done();\n*** End Patch`;

try {
  const megabyte = Buffer.alloc(1e6, `${"x".repeat(99)}\n`);
  for (let size = 0; size < 1000; size++) appendFileSync(file, megabyte);
  await time("read, start of 1 GB", "read", {});
  await time("read, end of 1 GB", "read", { offset: 9_999_990 });
  console.log(`peak memory so far: ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB`);

  for (const megabytes of [1, 10]) {
    const lines = megabytes * 30_000;
    const last = `const v${lines - 1} = compute(${lines - 1});`;
    const repeated = "a b\n".repeat(lines * 8);
    const cases: [string, string, string, object][] = [
      ["exact edit", code(lines), "edit", { old_string: last, new_string: "done();" }],
      ["loose edit", code(lines), "edit", { old_string: `    ${last}`, new_string: "    done();" }],
      ["missed edit", code(lines), "edit", { old_string: "let gone = 1;", new_string: "done();" }],
      ["replace all", code(lines), "edit", { old_string: "const", new_string: "let", replace_all: true }],
      ["repetitive miss", repeated, "edit", { old_string: `${"a  b\n".repeat(2000)}c`, new_string: "d" }],
      [
        "one line, replace all",
        repeated.replaceAll("\n", " "),
        "edit",
        { old_string: "a", new_string: "c\nd", replace_all: true },
      ],
      ["loose patch", code(lines), "apply_patch", { patch: patch(`  ${last}`) }],
    ];
    for (const [label, content, name, input] of cases) {
      writeFileSync(file, content);
      await time(`${label}, ${megabytes} MB`, name, input);
    }
  }
} finally {
  rmSync(cwd, { recursive: true });
}
