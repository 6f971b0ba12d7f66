import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { truncateOutput } from "../../src/dispatch/truncate.js";
import { bashTool } from "../../src/tools/bash.js";
import { jobTool } from "../../src/tools/job.js";
import { captureOutput } from "../../src/workspace/capture.js";
import { site } from "./site.js";

function caller(outputLimit = 2000) {
  const progress = [];
  const context = {
    workspace: site().open(),
    outputLimit,
    signal: new AbortController().signal,
    progress: (text) => progress.push(text),
  };
  const dispatch = truncateOutput()(({ tool, input }) => tool.run(input, context));
  return { progress, call: (tool, input) => dispatch({ tool, input }, context) };
}

describe("capture", () => {
  test("however the bytes arrive, the ends are whole characters and the copy is exact", () => {
    const project = site();
    let files = 0;
    const property = fc.property(
      fc.integer({ min: 0, max: 90_000 }),
      fc.integer({ min: 999, max: 200_000 }),
      (repeats, size) => {
        const text = `start${"é😀\n".repeat(repeats)}end`;
        const [bytes, capture] = [Buffer.from(text), captureOutput(() => project.at(String(files++)))];
        for (let start = 0; start < bytes.length; start += size) capture.add(bytes.subarray(start, start + size));
        const { output, outputFile } = capture.take();
        expect((outputFile ? fs.readFileSync(outputFile, "utf8") : output) === text).toBe(true);
        expect(/^start[^\ufffd]*end$/.test(output)).toBe(true);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("colours and the earlier states of a progress bar are dropped", () => {
    const capture = captureOutput(() => "");
    capture.add(Buffer.from("\x1b[31mred\x1b[0m\r\n10%\r50%\r100%\r\n"));
    expect(capture.take().output).toBe("red\n100%\n");
  });
});

describe("truncation", () => {
  const returning = (result) => ({ run: async () => result });

  test("a short result and a question pass unchanged", async () => {
    for (const result of [{ content: "short" }, { id: "a", kind: "question", question: "x".repeat(9000) }]) {
      expect(await caller().call(returning(result))).toEqual(result);
    }
  });

  test("a long result fits the limit and names a file with all of it", async () => {
    const content = `head${"😀".repeat(90_000)}tail`;
    const result = await caller().call(returning({ content, view: { kind: "text", text: content } }));
    expect([result.content.length <= 2000, result.content.isWellFormed(), result.view.text.length <= 32_000]).toEqual([
      true,
      true,
      true,
    ]);
    expect(result.content).toMatch(/^head.*tail$/s);
    expect(result.content).toContain(result.outputFile);
    expect(fs.readFileSync(result.outputFile, "utf8") === content).toBe(true);
  });

  test("a flood keeps its last line and its exit code", async () => {
    const { content, outputFile } = await caller().call(bashTool, { command: "seq 200000; exit 2" });
    expect(content).toMatch(/^1\n2\n.*much is left out.*\n200000\n\[Exit code 2\.\]$/s);
    expect(fs.readFileSync(outputFile, "utf8").split("\n")).toHaveLength(200_001);
  });
});

describe("bash and job", () => {
  test.each([
    [{ command: "echo hi" }, "hi", undefined],
    [{ command: "true", timeout: 0 }, "(no output)", undefined],
    [{ command: "true", timeout: 1e12 }, "(no output)", undefined],
    [{ command: "echo no; false" }, "no\n[Exit code 1.]", true],
    [{ command: "exit 139" }, "[Exit code 139 (SIGSEGV).]", true],
    [{ command: "sleep 60", timeout: 0.1 }, "[Timed out after 0.1 s and was ended.]", true],
    [{ command: "sleep 60 &" }, "[What it started still runs as job 1.]", undefined],
    [{ command: "head -c 5000 /dev/zero" }, "[Binary output, not shown.]", undefined],
  ])("%j", async (input, content, isError) => {
    const result = await caller().call(bashTool, input);
    expect([result.content, result.isError, result.view.kind]).toEqual([content, isError, "terminal"]);
  });

  test("output is streamed while the command runs", async () => {
    const { call, progress } = caller();
    await call(bashTool, { command: "echo é" });
    expect(progress.join("")).toBe("é\n");
  });

  test("a job is polled and stopped, however the model writes its id", async () => {
    const { call } = caller();
    expect((await call(bashTool, { command: "sleep 60", background: true })).content).toBe("[Still running as job 1.]");
    expect((await call(jobTool, { id: "job 1" })).content).toBe("[Still running, with no new output in 3 s.]");
    expect(await call(jobTool, { id: "1", stop: true })).toMatchObject({
      content: "[Stopped.]",
      view: { command: "sleep 60" },
    });
  });

  test("a kill that finds no process is pointed to the running jobs", async () => {
    const { call } = caller();
    const command = "echo 'kill: (3) - No such process'";
    expect((await call(bashTool, { command })).content).not.toContain("job tool");
    await call(bashTool, { command: "sleep 60", background: true });
    expect((await call(bashTool, { command })).content).toMatch(/job tool\. Running: 1\./);
  });

  test("only a real reason asks to leave the sandbox", () => {
    const asked = ["needs the registry", "", "false", "None", undefined].map(
      (escalate) => bashTool.effects({ command: "x", escalate })[0].escalate,
    );
    expect(asked).toEqual(["needs the registry", undefined, undefined, undefined, undefined]);
  });
});
