import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { workspaceFor } from "../../src/app/agent-settings.js";
import { loadMembers } from "../../src/app/team.js";
import { fillTemplate } from "../../src/extensions/skills/arguments.js";
import { call } from "../../src/testing/index.js";
import { extended } from "../mcp/support.js";
import { ollamaServer } from "../support/ollama-server.js";
import { project } from "../support/project.js";

const file = (header: string, body: string) => `---\n${header}\n---\n${body}\n`;
const UNCONFINED = { sandbox: "danger-full-access" } as const;

test("/init comes with the files that describe the project, and a user's /review replaces Cinch's", async () => {
  const site = project({
    "Readme.md": "Sells tea.",
    "go.mod": "module tea",
    ".claude/commands/review.md": "Be harsh.",
  });
  expect((await site.play([], ["run", "/init"])).sent).toMatch(/Sells tea\.[\s\S]*module tea[\s\S]*Write AGENTS\.md/);
  expect((await site.play([], ["run", "/review"])).sent).toMatch(/Be harsh\.$/);
});

test("Claude Code's folders are read with their subfolders, and Cinch's own win", async () => {
  const site = project({
    ".claude/commands/git/ship.md": file(
      "allowed-tools: Bash(git add:*)\nargument-hint: [version]\nmodel: haiku",
      "Ship $1.",
    ),
    ".claude/commands/tidy.md": "Theirs.",
    ".cinch/commands/tidy.md": "Ours.",
    "../home/.claude/commands/mine.md": "Mine.",
    ".claude/skills/office/pdf/SKILL.md": file(
      "description: Forms",
      `Fill $ARGUMENTS with \${CLAUDE_SKILL_DIR}/fill $1.`,
    ),
  });
  symlinkSync(join(site.dir, ".claude/skills"), join(site.dir, ".claude/skills/loop"));
  const { app, typed, notices } = await extended({}, ["a", "b", "c"], { site, trusted: false });
  expect({ ship: await typed("/git:ship 3"), tidy: await typed("/tidy"), pdf: await typed("/pdf a.pdf") }).toEqual({
    ship: "Ship 3.",
    tidy: "Ours.",
    pdf: `Fill a.pdf with ${join(site.dir, ".claude/skills/office/pdf")}/fill $1.`,
  });
  expect(app.extensions.commands()).toMatchObject([
    { name: "mine" },
    { name: "git:ship", takes: "[version]" },
    { name: "tidy" },
    { name: "skill:pdf" },
    { name: "init" },
    { name: "review" },
  ]);
  expect(notices).toEqual([]);
});

test("Claude Code's sub-agents load without a word, and get no more than they had", async () => {
  const site = project({
    ".claude/agents/review/strict.md": file(
      'description: Use after a change. Examples:\\n\\n<example>\nContext: a diff\nuser: "Look"\n</example>\ntools: Read, NotebookEdit\nmodel: sonnet\ncolor: red',
      "Be strict.",
    ),
    ".claude/agents/scout.md": file(
      "description: Scouts\ndisallowedTools: Write, Edit, Bash\nmodel: claude-opus-4-1",
      "Look.",
    ),
  });
  const { app, notices } = await extended({}, [], { site });
  const [, , strict, scout] = await loadMembers(app.host, workspaceFor({}, app.host), true);
  expect({
    strict,
    model: scout?.model,
    writers: scout?.tools?.filter((name) => /^(write|edit|apply|bash)/.test(name)),
    notices,
  }).toEqual({
    strict: { name: "strict", does: "Use after a change.", soul: "Be strict.", tools: ["read"], readOnly: false },
    writers: [],
    notices: [],
  });
});

test.skipIf(process.platform === "win32")("what was typed stays text in an inline command", async () => {
  const run = async (command: string) => execFileSync("sh", ["-c", command], { encoding: "utf8" });
  const word = fc.array(fc.constantFrom("a", "$(pwd)", "`pwd`", ";", "\\", "*", "x'", 'y"', "$HOME"), {
    minLength: 1,
  });
  const template = fc.constantFrom("!`printf %s $1`", '!`printf %s "$1"`', "!`printf %s '$ARGUMENTS'`");
  await fc.assert(
    fc.asyncProperty(word, template, async (parts, text) => {
      expect(await fillTemplate(text, parts.join(""), { run })).toBe(parts.join(""));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("PowerShell gets what was typed in its own quotes", async () => {
  const filling = { run: async (command: string) => command, shell: "powershell" };
  expect(await fillTemplate("!`echo $1 $2 'in $1' \"C:\\ $1\"`", "it's’$x” @all", filling)).toBe(
    "echo 'it''s’’$x”' '@all' 'in it''s’’$x”' \"C:\\ it's’`$x`”\"",
  );
});

test("an inline command's output takes its place, and code spans are left alone", async () => {
  const site = project({ ".claude/commands/a.md": "Now: !`echo $1`\nUse `!` and `x`." });
  const { typed } = await extended(UNCONFINED, ["Done."], { site });
  expect(await typed("/a hello")).toBe("Now: hello\nUse `!` and `x`.");
});

test.each([
  ["a rule denies it", { rules: [{ prefix: ["echo"], decision: "deny" }] }, "yes", false],
  ["--tools leaves out bash", { tools: ["read"] }, "yes", false],
  ["a hook denies it", { hooks: [{ event: "before_tool", command: "exit 2" }] }, "yes", false],
  ["no one can be asked", { approval: "untrusted" }, undefined, false],
  ["the user says no", { approval: "untrusted" }, "no", false],
  ["the user says yes", { approval: "untrusted" }, "yes", true],
])("an inline command is judged: %s", async (_, settings, answer, ran) => {
  const site = project({ ".claude/commands/a.md": "Now: !`echo x > made`" });
  const { typed, notices } = await extended({ ...UNCONFINED, ...settings }, ["Done."], { site });
  const text = await typed("/a", { approve: answer && (async () => answer) });
  expect({ ran: site.has("made"), toldModel: text?.includes("was not run"), toldUser: notices.length === 1 }).toEqual({
    ran,
    toldModel: !ran,
    toldUser: !ran,
  });
});

test("leaving an inline command's question cancels the request", async () => {
  const site = project({ ".claude/commands/a.md": "Now: !`echo x > made`" });
  const { app } = await extended({ ...UNCONFINED, approval: "untrusted" }, [], { site });
  const { status } = await app.send("/a", { approve: async () => undefined });
  expect({
    status,
    ran: site.has("made"),
    sent: app.session.history().filter(({ type }) => type === "request"),
  }).toEqual({
    status: "cancelled",
    ran: false,
    sent: [],
  });
});

test("a command's model answers that request alone, even after an approval in another process", async () => {
  const site = project({ ".claude/commands/quick.md": file("model: other", "Be quick.") });
  const { requests, flags } = await ollamaServer([call("write", { path: "a", content: "" }), "Made.", "Done."]);
  await site.cinch(["run", "/quick", "--approval", "untrusted", ...flags]);
  await site.cinch(["answer", "yes"]);
  await site.cinch(["run", "-c", "More."]);
  expect(requests.map(({ model }) => model === "other")).toEqual([true, true, false]);
});
