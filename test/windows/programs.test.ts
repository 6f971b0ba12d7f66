import { execFileSync, execSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { fillTemplate } from "../../src/extensions/skills/arguments.js";
import { windowsProgram } from "../../src/workspace/paths.js";
import { startProgram } from "../../src/workspace/programs.js";
import { windowsShell } from "../../src/workspace/shell.js";
import { use } from "../support/ollama-server.js";
import { project } from "../support/project.js";
import { site } from "../workspace/site.js";

const shim = (script: string) => `@ECHO off\r\n"${process.execPath}" "${script}" %*\r\n`;
/** The path without Git, so that commands go to PowerShell. */
const WITHOUT_GIT = { PATH: process.env.PATH?.replace(/[^;]*\\Git\\[^;]*/gi, ""), ProgramFiles: "C:\\None" };

describe("batch files", () => {
  test("every argument reaches the program behind one as it is, and none is run", async () => {
    const { at, put, root, has } = site({
      "../bin & more/echo.js": "console.log(JSON.stringify(process.argv.slice(2)))",
    });
    put("../bin & more/tool.cmd", shim(at("../bin & more/echo.js")));
    put("../bin & more/tool", "#!/bin/sh");
    put("tool.cmd", "@echo planted > ran.txt");
    const args = [
      "plain",
      "",
      "a b",
      "a&echo x>ran.txt",
      'a"&echo x>ran.txt&"',
      "!PATH!",
      "^|<>()",
      "C:\\dir\\",
      '{"a":"b\\"c"}',
    ];
    const child = startProgram(["tool", ...args], { cwd: root, env: { ...process.env, PATH: at("../bin & more") } });
    const [output] = await Promise.all([textOf(child.stdout), once(child, "close")]);
    expect({ args: JSON.parse(output), ran: has("ran.txt") }).toEqual({ args, ran: false });
  });

  test("a variable's name in an argument is not expanded", async ({ skip }) => {
    const { at, put } = site({ "echo.js": "console.log(process.argv[2])" });
    put("tool.cmd", shim(at("echo.js")));
    const env = { ...process.env, ONCE: "%TWICE%", TWICE: "expanded" };
    skip(
      execSync("echo %ONCE%", { env }).includes("expanded"),
      "This Wine's cmd expands a value again, unlike Windows'",
    );
    expect((await textOf(startProgram([at("tool.cmd"), "%TWICE% 100%"], { env }).stdout)).trim()).toBe("%TWICE% 100%");
  });

  test("an MCP server starts through one", async () => {
    const { put, play, base, state } = project();
    put(
      `${base}/bin/everything.cmd`,
      shim(`${process.cwd()}\\node_modules\\@modelcontextprotocol\\server-everything\\dist\\index.js`),
    );
    put(
      `${state}/config.toml`,
      '[mcp_servers.all]\ncommand = "everything"\napproval = "allow"\nstartup_timeout_sec = 60\n',
    );
    const { sent, stderr } = await play([use("mcp__all__echo", { message: "a & b" })], undefined, {
      env: { PATH: `${base}\\bin` },
    });
    expect(sent, stderr).toContain("Echo: a & b");
  });

  test("a language server is found and spoken to through one", async () => {
    const { open, put, at } = site({
      "echo.js": "process.stdin.once('data', (d) => process.stdout.write(d, () => process.exit()))",
    });
    put("node_modules/.bin/server.cmd", shim(at("echo.js")));
    const workspace = open({ sandbox: "danger-full-access" });
    const server = await workspace.serve([workspace.which("server", [at("node_modules/.bin")]), "--stdio"], []);
    server.write(Buffer.from("hello"));
    expect(await textOf(server.output)).toBe("hello");
  });
});

describe("PowerShell", () => {
  test("is named to the model, reads with no approval, and asks for the rest", async () => {
    const { play, has } = project({ "src/née.txt": "Grüße\r\n", "../home/.ssh/id": "key" });
    const commands = [
      "Get-ChildItem .\\src -Recurse | Where-Object { $_.Name -like '*.txt' } | Get-Content",
      "Get-Content ~\\.ssh\\id",
      "Set-Content made.txt x",
      'echo "$(Set-Content made.txt x)"',
    ];
    const { requests } = await play(
      commands.map((command) => use("bash", { command })),
      undefined,
      { env: WITHOUT_GIT },
    );
    expect(requests[0].messages[0].content).toContain("Commands run in powershell");
    expect(requests.slice(1).map(({ messages }) => messages.at(-1)?.content)).toEqual([
      expect.stringContaining("Grüße"),
      ...Array(3).fill(expect.stringContaining("needs approval")),
    ]);
    expect(has("made.txt")).toBe(false);
  });

  test("takes what was typed after a custom command for text", async () => {
    const { open, env, has } = site();
    const workspace = open({ env: { ...env, ...WITHOUT_GIT }, sandbox: "danger-full-access" });
    const run = async (command: string) => (await workspace.exec(command)).output.trim();
    const typed = "it's’;$(ni(1))`”\\";
    const template = "!`echo $1` !`echo 'C:\\ $1'` !`echo \"<$1>\"`";
    expect(await fillTemplate(template, typed, { run, shell: workspace.shell })).toBe(
      `${typed} C:\\ ${typed} <${typed}>`,
    );
    expect(has("1")).toBe(false);
  });

  test("runs a hook, which reads the call and can deny it", async () => {
    const { play, put, state, has } = project({
      "deny.js": 'console.error("No", JSON.parse(require("fs").readFileSync(0, "utf8")).tool); process.exit(2)',
    });
    put(`${state}/config.toml`, '[[hooks]]\nevent = "before_tool"\ncommand = "node deny.js"\n');
    const { sent, stderr } = await play([use("write", { path: "made.txt", content: "x" })], undefined, {
      env: WITHOUT_GIT,
    });
    expect(sent, stderr).toContain("No write");
    expect(has("made.txt")).toBe(false);
  });

  test.each([
    [`node -e "process.exit(7)"`, 7],
    ["Get-Content missing.txt", 1],
    ["no-such-program", 127],
    ['echo "a ""b"" c" # a comment', 0],
  ])("%s exits with %i", async (command, exitCode) => {
    const { open, env } = site();
    expect(await open({ env: { ...env, ...WITHOUT_GIT }, sandbox: "danger-full-access" }).exec(command)).toMatchObject({
      exitCode,
    });
  });
});

test("Git's bash gets a command exactly as it was judged", ({ skip }) => {
  const shell = windowsShell({ PATH: "C:\\Git\\cmd" }, () => true);
  const [found] = windowsShell(process.env).argv("");
  const bash = process.env.CINCH_TEST_BASH ?? found;
  skip(!bash.endsWith("bash.exe"), "Git is not installed");
  const command = String.raw`printf '%s|' 'a\\b' "c \"d\"" '*' 'é' '%PATH%'`;
  const env = { ...process.env, PATH: dirname(bash), LANG: "C.UTF-8", ...shell.env?.(command) };
  expect(
    execFileSync(bash, shell.argv(command).slice(1), { env, encoding: "utf8", stdio: "pipe", windowsHide: true }),
  ).toBe(String.raw`a\\b|c "d"|*|é|%PATH%|`);
});

test("stopping ends a command's whole tree", async ({ skip }) => {
  const usage = spawnSync(windowsProgram("taskkill.exe"), ["/pid", "99999999", "/t"], { encoding: "latin1" });
  skip(/invalid command line option/.test(usage.stdout + usage.stderr), "This Wine's taskkill has no /t");
  const { open, text, has } = site({
    "parent.js":
      'require("child_process").spawn(process.execPath, ["child.js"], { detached: true, stdio: "ignore" }); setTimeout(() => {}, 60000)',
    "child.js": 'require("fs").writeFileSync("pid", String(process.pid)); setTimeout(() => {}, 60000)',
  });
  const stop = new AbortController();
  const running = open({ sandbox: "danger-full-access" }).exec("node parent.js", { signal: stop.signal });
  await vi.waitFor(() => expect(has("pid") && text("pid")).toBeTruthy(), 60_000);
  stop.abort();
  await running;
  await vi.waitFor(() => expect(() => process.kill(Number(text("pid")), 0)).toThrow(), 20_000);
});
