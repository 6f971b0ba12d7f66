import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ollamaServer } from "../support/ollama-server.js";
import { CINCH, project } from "../support/project.js";

test("a full disk is a clear error, and loses nothing already written", async () => {
  const p = project();
  const long = Array.from({ length: 20_000 }, (_, n) => `word${n}`).join(" ");
  const { flags, requests } = await ollamaServer(["Noted: walnut.", long], { window: 131_072 });
  await p.cinch(["run", "Remember.", ...flags]);
  // A limit on file size fails a write half-way, as a full disk does.
  const limited = ["-c", 'ulimit -f 64; exec "$@"', "_", process.execPath, CINCH, "run", "-c", "Say more.", ...flags];
  const running = promisify(execFile)("bash", limited, { cwd: p.dir, env: p.env });
  running.child.stdin?.end();
  await expect(running).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/the disk is full\. .*Free some space/),
  });
  expect((await p.cinch(["run", "-c", "Go on.", ...flags])).code).toBe(0);
  expect(JSON.stringify(requests.at(-1)?.messages)).toMatch(/walnut.*Say more\..*Go on\./);
});
