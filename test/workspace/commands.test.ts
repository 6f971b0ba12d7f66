import fs from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { resumeShell, shellLeft } from "../../src/workspace/live/shell-state.js";
import { HEARTBEAT, isSilent, site } from "./site.js";

const patiently = { timeout: 30_000 };

// These hold with whichever back end the machine has, and with none.
describe.each(["workspace-write", "danger-full-access"])("in %s", (sandbox) => {
  test("gives the exit code, and output and errors in order", async () => {
    const result = await site()
      .open({ sandbox })
      .exec("echo one; sleep 0.05; echo two > /dev/stderr; sleep 0.05; echo three; exit 3");
    expect(result).toEqual({ status: "exited", exitCode: 3, output: "one\ntwo\nthree\n" });
  });

  test("each command starts afresh in the working folder, with no input or terminal", async () => {
    const project = site({ "sub/x": "" });
    const workspace = project.open({ sandbox, root: project.root, cwd: project.at("sub") });
    await workspace.exec("cd ..; export LEFT=over");
    const { output } = await workspace.exec('pwd; read name; test -t 1 || echo "no terminal$LEFT"');
    expect(output).toBe(`${project.at("sub")}\nno terminal\n`);
  });

  test("a time-out lets the command clean up, and keeps its output", async () => {
    const result = await site()
      .open({ sandbox })
      .exec("trap 'echo bye; exit' TERM; echo hi; sleep 60 & wait", { timeoutMs: 1500 });
    expect(result).toEqual({ status: "timed-out", output: "hi\nbye\n" });
  });

  test("cancelling ends even a command that ignores the request", async () => {
    const project = site();
    const controller = new AbortController();
    const options = { signal: controller.signal, onOutput: () => controller.abort() };
    const result = await project.open({ sandbox }).exec(`trap '' TERM; echo . > beat; echo up; ${HEARTBEAT}`, options);
    expect([result.status, await isSilent(project)]).toEqual(["cancelled", true]);
  });

  test("returns when the shell exits; what is left is a job that ends with the workspace", async () => {
    const project = site({ beat: "" });
    const workspace = project.open({ sandbox });
    expect(await workspace.exec(`(${HEARTBEAT}) & echo up`)).toEqual({
      status: "exited",
      exitCode: 0,
      output: "up\n",
      jobId: "1",
    });
    await vi.waitUntil(async () => !(await isSilent(project)), patiently);
    await workspace.close();
    expect([await isSilent(project), workspace.jobs()]).toEqual([true, []]);
    expect((await workspace.exec("echo again")).output).toBe("again\n");
  });

  test("a job gives each piece of output once, then its exit code", async () => {
    const project = site();
    const workspace = project.open({ sandbox });
    const command = "echo first; until test -e go; do sleep 0.02; done; echo second; exit 4";
    const started = await workspace.exec(command, { background: true });
    expect([started.status, workspace.readOnly().jobs()]).toEqual(["running", [{ id: "1", command, running: true }]]);
    project.put("go", "");
    await vi.waitUntil(() => !workspace.jobs()[0].running, patiently);
    const last = await workspace.job("1");
    expect([started.output + last.output, last.exitCode, (await workspace.job("1")).output]).toEqual([
      "first\nsecond\n",
      4,
      "",
    ]);
  });

  test("a poll that waits for a job's end gets its exit code", async () => {
    const project = site();
    const workspace = project.open({ sandbox });
    await workspace.exec("until test -e go; do sleep 0.02; done; exit 5", { background: true });
    const polled = workspace.job("1", { waitMs: 50_000 });
    project.put("go", "");
    expect(await polled).toEqual({ status: "exited", exitCode: 5, output: "" });
  });

  test("a job can be stopped", async () => {
    const project = site({ beat: "" });
    const workspace = project.open({ sandbox });
    const { jobId } = await workspace.exec(HEARTBEAT, { background: true });
    expect([(await workspace.job(jobId, { stop: true })).status, await isSilent(project)]).toEqual(["cancelled", true]);
    await expect(workspace.job("9")).rejects.toMatchObject({ message: "There is no job 9.", fix: "The jobs are: 1." });
  });

  test("commands that run together keep their output apart", async () => {
    const workspace = site().open({ sandbox });
    const numbers = Array.from({ length: 9 }, (_, index) => String(index));
    const results = await Promise.all(
      numbers.map((number) => workspace.exec(`printf ${number}; sleep 0.05; printf ${number}`)),
    );
    expect(results.map(({ output }) => output)).toEqual(numbers.map((number) => number + number));
  });
});

test("closing while a command starts leaves nothing running", async () => {
  for (const delay of [0, 1, 3, 8]) {
    const workspace = site().open({ sandbox: "danger-full-access" });
    const running = workspace.exec("sleep 100");
    await new Promise((resolve) => setTimeout(resolve, delay));
    await workspace.close();
    expect((await running).status).toBe("cancelled");
  }
});

test("polling waits for news", async () => {
  const project = site();
  const workspace = project.open();
  await workspace.exec("until test -e go; do sleep 0.02; done; echo news; sleep 60", { background: true });
  const polled = workspace.job("1", { waitMs: 50_000 });
  project.put("go", "");
  expect(await polled).toEqual({ status: "running", output: "news\n", jobId: "1" });
});

test("a command with no time-out becomes a job after two minutes", async () => {
  const workspace = site().open({ sandbox: "danger-full-access" });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  // PowerShell may write a line and its end apart.
  const onOutput = (text: string) => text.endsWith("\n") && vi.advanceTimersByTime(120_000);
  const result = await workspace.exec("echo listening; sleep 60", { onOutput }).finally(() => vi.useRealTimers());
  expect(result).toEqual({ status: "running", output: "listening\n", jobId: "1" });
});

test("long output keeps its ends, and a capped copy that file tools reach until the workspace closes", async () => {
  const workspace = site().open();
  const { output, outputFile } = await workspace.exec("seq 3000000");
  expect(output).toMatch(/^1\n2\n.*bytes left out.*\n3000000\n$/s);
  expect([output.length < 140_000, fs.statSync(outputFile).size < 17 * 2 ** 20]).toEqual([true, true]);
  const { items } = await workspace.search({ pattern: "^(777777|3000000)$", path: outputFile, limit: 5 });
  expect(items.map(({ text }) => text)).toEqual(["777777", "3000000"]);
  expect(workspace.access("write", outputFile).decision).not.toBe("allow");
  await workspace.close();
  expect(fs.existsSync(dirname(outputFile))).toBe(false);
});

test("secret-looking variables are removed unless they are asked for", async () => {
  const project = site();
  const secret = {
    OPENAI_API_KEY: "x",
    HF_TOKEN: "x",
    PGPASSWORD: "x",
    npm_config__authToken: "x",
    DB: "postgres://me:x@db/a",
  };
  const plain = {
    TOKENIZERS_PARALLELISM: "x",
    GIT_AUTHOR_NAME: "x",
    KEYBOARD: "x",
    SITE: "http://a:80/b@c",
    MY_TOKEN: "x",
  };
  const { output } = await project
    .open({ env: { ...project.env, ...secret, ...plain }, keepEnv: ["MY_TOKEN"] })
    .exec("env");
  const names = Object.keys({ ...secret, ...plain }).filter((name) => output.includes(`${name}=`));
  expect(names).toEqual(Object.keys(plain));
});

test("a command that cannot be started says why", async () => {
  const workspace = site().open();
  await expect(workspace.exec(`echo ${"x".repeat(3e6)}`)).rejects.toThrow("too long");
  await expect(workspace.exec("echo \0")).rejects.toThrow("NUL");
  expect((await workspace.exec("echo fine")).output).toBe("fine\n");
});

test("a working folder that has gone is named, and a write brings it back", async () => {
  const project = site({ "sub/a": "" });
  const workspace = project.open({ root: project.root, cwd: project.at("sub"), sandbox: "danger-full-access" });
  await workspace.exec("cd .. && mv sub other");
  await expect(workspace.exec("true")).rejects.toThrow(/working folder .* no longer exists/);
  await workspace.write("b", "");
  expect((await workspace.exec("ls")).output).toBe("b\n");
});

test.skipIf(process.platform === "win32")("a shell's variables carry over without GNU's env too", async () => {
  const { open, at } = site();
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  const prelude = resumeShell({}, at("report"));
  platform.mockRestore();
  expect(prelude).not.toContain("env -0");
  await open({ sandbox: "danger-full-access" }).exec(`${prelude}set -u; IFS=A; export A=$'one\\ntwo' EMPTY=`);
  expect(shellLeft(at("report"), { cwd: at("."), env: {} }).shell?.variables).toMatchObject({
    A: "one\ntwo",
    EMPTY: "",
  });
});
