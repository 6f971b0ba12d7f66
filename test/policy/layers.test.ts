import { describe, expect, test } from "vitest";
import { askId, calls } from "../../src/core/calls.js";
import { createLog } from "../../src/core/log.js";
import { stack } from "../../src/core/run.js";
import { type Ask, type Effect, isAsk, type ToolResult } from "../../src/core/tool.js";
import type { Confinement, Workspace } from "../../src/core/workspace.js";
import { escalateWhenBlocked } from "../../src/dispatch/escalation.js";
import { enforcePolicy } from "../../src/dispatch/policy.js";
import { judgeCommand } from "../../src/policy/judge.js";
import type { Permissions } from "../../src/policy/types.js";
import { call, memoryStore, memoryWorkspace } from "../../src/testing/index.js";
import type { MemoryWorkspaceOptions } from "../../src/testing/memory-workspace.js";
import { codingTools } from "../../src/tools/coding.js";
import { scripted } from "../support/agent.js";

const exec = (command: string, escalate?: string): Effect => ({ kind: "exec", command, escalate });
const write = (path: string): Effect => ({ kind: "write", path });

interface Options extends Partial<Permissions>, MemoryWorkspaceOptions {
  backend?: Confinement["backend"];
  result?: ToolResult;
}

/** The two layers around a tool that only notes the rights that it was given. Nothing is run. */
async function layers({ backend = "bubblewrap", result = { content: "ran" }, ...options }: Options = {}) {
  const keys: string[] = [];
  const always = { list: () => keys, add: (key: string) => void keys.push(key) };
  const permissions = { approval: "on-request" as const, planning: false, rules: [], always, ...options };
  const workspace: Workspace = { ...memoryWorkspace({}, options), confinement: async () => ({ backend, gaps: [] }) };
  const log = createLog("s", await memoryStore().open("s"), () => {});
  const runs: string[] = [];
  const inner = stack(
    [enforcePolicy(permissions), escalateWhenBlocked(permissions)],
    async (_, { workspace: given }) => {
      runs.push(given.mode === "danger-full-access" ? "everything" : given.network ? "network" : given.mode);
      return result;
    },
  );
  let callId = "0";
  async function again(effect: Effect) {
    const readOnly = effect.kind === "read" || (effect.kind === "exec" && judgeCommand(effect.command).readOnly);
    const action = {
      call: { id: callId, name: "tool" },
      tool: { name: "tool" },
      input: {},
      effects: [effect],
      readOnly,
    };
    const answerTo = (id: string) => log.read(calls).answers.get(askId(callId, id));
    const value = await inner(action, {
      callId,
      log,
      workspace,
      answerTo,
      outputLimit: 4000,
      signal: new AbortController().signal,
    });
    if (isAsk(value)) log.append({ type: "ask", callId, ask: { ...value, id: askId(callId, value.id) } });
    return value as Ask & ToolResult;
  }
  function dispatch(effect: Effect) {
    callId += "0";
    return again(effect);
  }
  /** Answers the call's question, and dispatches it again. */
  async function answered(effect: Effect, answer: string, meanwhile = () => effect) {
    log.append({ type: "answer", askId: ((id) => askId(callId, id))((await dispatch(effect)).id), answer });
    return again(meanwhile());
  }
  return { dispatch, answered, runs, permissions, workspace };
}

const kindOf = (value: Ask & ToolResult) => (value.question ? "asked" : value.isError ? "refused" : "ran");

const EFFECTS: Effect[] = [
  { kind: "read", path: "a" },
  exec("ls"),
  write("a"),
  exec("npm test"),
  exec("git reset --hard"),
  exec("npm install", "It needs the registry."),
  write("../a"),
  { kind: "net", host: "example.invalid" },
  { kind: "opaque", approval: "allow" },
  { kind: "opaque", approval: "ask" },
  exec("mkfs.ext4 /dev/sda1"),
];

test.each<[Options, string]>([
  [{}, "ran ran ran ran asked asked asked asked ran asked refused"],
  [{ approval: "on-failure" }, "ran ran ran ran asked asked asked asked ran asked refused"],
  [{ approval: "untrusted" }, "ran ran asked asked asked asked asked asked asked asked refused"],
  [{ approval: "never" }, "ran ran ran ran refused refused refused refused ran refused refused"],
  [{ planning: true }, "ran ran refused refused refused refused refused asked refused refused refused"],
  [{ backend: "none" }, "ran ran ran asked asked asked asked asked ran asked refused"],
  [{ sandbox: "read-only" }, "ran ran asked ran asked asked asked asked ran asked refused"],
  [{ network: true }, "ran ran ran ran asked asked asked ran ran asked refused"],
  [{ sandbox: "danger-full-access", backend: "none" }, "ran ran ran ran asked ran ran ran ran asked refused"],
])("with %j", async (options, expected) => {
  const { dispatch, runs } = await layers(options);
  const kinds = [];
  for (const effect of EFFECTS) kinds.push(kindOf(await dispatch(effect)));
  expect([kinds.join(" "), runs.length]).toEqual([expected, kinds.filter((kind) => kind === "ran").length]);
});

test("a question shows the exact command and the reason", async () => {
  const command = "git diff &&\n  git reset --hard";
  expect(await (await layers()).dispatch(exec(command))).toMatchObject({
    view: { kind: "terminal", command },
    reason: "`git reset --hard`: It discards uncommitted changes.",
    options: ["yes", "always", "no"],
  });
});

test("a question about an edit shows its diff, and an edit that would fail is not asked about", async () => {
  const workspace = memoryWorkspace({ "a.txt": "red\n" });
  const edit = (old: string) => call("edit", { path: "a.txt", old_string: old, new_string: "teal" });
  const { session, last } = await scripted([call("read", { path: "a.txt" }), edit("purple"), edit("red"), "Done."], {
    workspace,
    tools: codingTools(),
    approval: "untrusted",
  });
  await session.send("Change the colour.");
  expect(session.asks).toMatchObject([
    { view: { kind: "diff", files: [{ patch: expect.stringContaining("+teal") }] } },
  ]);
  await session.answer(session.asks[0]?.id ?? "", "Use green.");
  expect([last(), workspace.text("a.txt")]).toEqual([expect.stringContaining("Use green."), "red\n"]);
});

test.each([
  [exec("git reset --hard"), "yes", ["workspace-write"]],
  [exec("git reset --hard"), "network", []],
  [exec("npm install", "Registry."), "yes", ["everything"]],
  [exec("npm install", "Registry."), "network", ["network"]],
  [exec("npm install", "Registry."), "yes, later", []],
  [write("../a"), "yes", ["everything"]],
  [write("../a"), "network", []],
  [write("../a"), "no", []],
])("%j answered %s runs with %j", async (effect, answer, expected) => {
  const { answered, runs } = await layers();
  await answered(effect, answer);
  expect(runs).toEqual(expected);
});

test("a read-only sub-agent is refused, not asked, where no sandbox would hold it", async () => {
  const { dispatch, workspace } = await layers({ backend: "none" });
  Object.assign(workspace, workspace.readOnly(), { confinement: workspace.confinement });
  const kinds = [];
  for (const effect of [exec("ls"), exec("make"), exec("ls", "Why not.")]) kinds.push(kindOf(await dispatch(effect)));
  expect(kinds).toEqual(["ran", "refused", "refused"]);
});

test("a command that only reads is held to that", async () => {
  const { dispatch, runs } = await layers();
  await dispatch(exec("git status"));
  expect(runs).toEqual(["read-only"]);
});

test.each([
  ["no", "refused"],
  ["yes", "ran"],
])("an answer of %s holds in a process with another policy", async (answer, kind) => {
  const { answered, permissions } = await layers({ approval: "untrusted" });
  const effect = exec(answer === "no" ? "npm test" : "git reset --hard");
  expect(
    kindOf(await answered(effect, answer, () => Object.assign(permissions, { approval: "never" }) && effect)),
  ).toBe(kind);
});

test("a yes does not carry over to other effects, or to leaving the sandbox", async () => {
  const { answered, runs, workspace } = await layers({ approval: "untrusted" });
  expect(kindOf(await answered(write("../a"), "yes", () => write("../b")))).toBe("asked");
  const access = () => ({ decision: "ask", reason: "Outside." });
  expect(kindOf(await answered(write("a"), "yes", () => Object.assign(workspace, { access }) && write("a")))).toBe(
    "asked",
  );
  expect(runs).toEqual([]);
});

test("always covers only what was asked about", async () => {
  const { answered, dispatch } = await layers();
  await answered(exec("git diff && rm -r out"), "always");
  await answered({ kind: "net", host: "a.invalid" }, "always");
  const later: Effect[] = [
    exec("rm -r out; make"),
    { kind: "net", host: "a.invalid" },
    exec("rm -r src"),
    exec("rm -r out src"),
    exec("rm -r out", "Why not."),
    { kind: "net", host: "b.invalid" },
  ];
  const kinds = [];
  for (const effect of later) kinds.push(kindOf(await dispatch(effect)));
  expect(kinds).toEqual(["ran", "ran", "asked", "asked", "asked", "asked"]);
});

test("a rule that allows a command spares the question, but not for what is joined to it", async () => {
  const { dispatch } = await layers({ approval: "untrusted", rules: [{ prefix: ["npm", "test"], decision: "allow" }] });
  const kinds = [];
  for (const command of ["npm test 2>&1 | tail", "npm test > a", "npm test; make", "NODE_OPTIONS=-ra npm test"])
    kinds.push(kindOf(await dispatch(exec(command))));
  expect(kinds).toEqual(["ran", "asked", "asked", "asked"]);
});

test("a write outside the project that no one can approve is pointed back inside", async () => {
  const { dispatch } = await layers({ approval: "never" });
  expect((await dispatch(write("/tmp/try.py"))).content).toMatch(/^Refused.*Use a path inside the project/);
});

describe("a command that the sandbox has probably blocked", () => {
  const failed = (output: string, exitCode = 1): ToolResult => ({
    content: output,
    changed: ["lock"],
    view: { kind: "terminal", command: "make", output, exitCode },
  });
  const offline = failed("getaddrinfo EAI_AGAIN example.invalid");

  test.each<[Options, RegExp]>([
    [{ result: offline }, /no network.*`escalate`/],
    [{ result: offline, approval: "never" }, /--network/],
    [{ result: failed("touch: Read-only file system", 0), approval: "on-failure" }, /write only.*`escalate`/],
    [{ result: failed("Permission denied"), backend: "landlock" }, /write only/],
    [{ result: failed("mv: cannot move '.cinch': Device or resource busy") }, /write only/],
    [
      { result: failed("error: could not write config file .git/config: Device or resource busy", 0) },
      /git's settings/,
    ],
    [{ result: failed("error: gpg failed to sign the data\nfatal: failed to write commit object") }, /signing keys/],
    [{ result: failed("git@host: Permission denied (publickey).\nfatal: Could not read", 0) }, /SSH keys/],
    [{ result: failed("fatal: Unable to create '/a/.git/index.lock': Read-only file system") }, /direct `git` command/],
    [{ result: failed("Permission denied") }, /^Permission denied$/],
    [{ result: failed("1 test failed"), approval: "on-failure" }, /^1 test failed$/],
    [{ result: offline, network: true }, /invalid$/],
  ])("case %# tells the model %s", async (options, words) => {
    const { dispatch, runs } = await layers(options);
    expect([(await dispatch(exec("make"))).content, runs.length]).toEqual([expect.stringMatching(words), 1]);
  });

  test.each([
    ["yes", ["workspace-write", "everything"]],
    ["network", ["workspace-write", "network"]],
    ["no", ["workspace-write"]],
  ])("under on-failure, answered %s, runs with %j", async (answer, expected) => {
    const { answered, runs } = await layers({ approval: "on-failure", result: offline });
    expect(await answered(exec("make"), answer)).toMatchObject({
      content: expect.stringContaining("EAI_AGAIN"),
      changed: ["lock"],
    });
    expect(runs).toEqual(expected);
  });
});

test.each([
  ["cat src/a.txt", false],
  ["grep -rn '/api/users' .", false],
  ["cat ~/.ssh/id", true],
  ["cat ../other/*.txt", true],
  ["wc -l < /other/a.txt", true],
  ["cd /other && cat a.txt", true],
  ["cat secret.pem", true],
  ["cat $FILE", true],
])("with no sandbox, the read `%s` asks: %s", async (command, asks) => {
  const files = { "src/a.txt": "", "secret.pem": "", "/other/a.txt": "" };
  const inner = memoryWorkspace(files, { cwd: "/project", hiddenPaths: ["secret.pem"] });
  const workspace: Workspace = { ...inner, confinement: async () => ({ backend: "none", gaps: [] }) };
  const { session } = await scripted([call("bash", { command }), "Done."], {
    workspace,
    tools: codingTools(),
    approval: "on-request",
  });
  expect((await session.send("Look.")).status).toBe(asks ? "suspended" : "done");
});
