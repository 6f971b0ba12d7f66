import { setTimeout as pause } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { use } from "../support/ollama-server.js";
import { project } from "../support/project.js";

const UNCONFINED = ["run", "Do the task.", "--sandbox", "danger-full-access"];

test("undo and redo say what they did, to the user and to the model", async () => {
  const p = project();
  await p.play([use("write", { path: "src/new.txt", content: "new\n" }), "Done."]);
  expect(await p.cinch(["undo"])).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("src/new.txt"),
  });
  expect([p.has("src"), (await p.cinch(["undo"])).stdout]).toEqual([false, expect.stringContaining("nothing to undo")]);
  const { sent } = await p.play(["Noted."], ["run", "--continue", "Go on."]);
  expect(sent).toMatch(/The user ran undo\. Took back.*\n.*src\/new\.txt/);
  await p.cinch(["redo"]);
  expect(p.text("src/new.txt")).toBe("new\n");
  expect((await p.cinch(["undo", "2"])).code).toBe(2);
}, 60_000);

test("a command that a crash cut off can be undone, and later edits stay", async () => {
  const script = "fs.rmSync('draft.txt'); fs.writeFileSync('new.txt', '')";
  const p = project({
    "draft.txt": "draft\n",
    "mine.txt": "mine\n",
    "job.cjs": `const fs = require("fs"); ${script}; setTimeout(() => {}, 8000);`,
  });
  await p.play([use("bash", { command: "node job.cjs" })], UNCONFINED, {
    async during(child) {
      await vi.waitUntil(() => p.has("new.txt"), { timeout: 40_000 });
      await pause(1000);
      child.kill("SIGKILL");
    },
  });
  await pause(500);
  p.put("mine.txt", "edited afterwards\n");
  await p.cinch(["undo"]);
  expect([p.text("draft.txt"), p.has("new.txt"), p.text("mine.txt")]).toEqual([
    "draft\n",
    false,
    "edited afterwards\n",
  ]);
}, 60_000);
