import { exec } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ollamaServer, use } from "../support/ollama-server.js";
import { project } from "../support/project.js";

const WINDOWS = process.platform === "win32";
const TAX = "RATE = 0.19\r\n\r\ndef tax(amount):\r\n    return amount * RATE\r\n";

async function shell(line: string, cwd: string, env = {}) {
  const running = promisify(exec)(line, { cwd, env: { ...process.env, ...env } });
  running.child.stdin?.end();
  const { stdout, stderr } = await running;
  return stdout + stderr;
}

test("the packed command, once installed, searches, edits, runs a command, checks its work and undoes it", async () => {
  const { base, dir, state, text, has, put } = project({
    "lib/tax.py": TAX,
    "check.js": 'process.exit(/0\\.2/.test(require("fs").readFileSync("lib/tax.py")) ? 0 : 1)',
  });
  put(join(state, "config.toml"), '[[rules]]\nprefix = ["node"]\ndecision = "allow"\n');
  const prefix = join(base, "installed here");
  await shell(`npm pack --ignore-scripts --pack-destination "${base}"`, process.cwd());
  await shell(
    `npm install --global --no-audit --prefix "${prefix}" ./${readdirSync(base).find((name) => name.endsWith(".tgz"))}`,
    base,
  );
  const shim = `"${join(prefix, WINDOWS ? "cinch.cmd" : "bin/cinch")}"`;
  // Wine 8's cmd gives up, in silence, at the last line of every batch file that npm writes.
  const needsNode = process.env.CINCH_TEST_WINE && !(await shell(`${shim} --version`, base));
  const command = needsNode ? `node "${join(prefix, "node_modules/cinch-agent/dist/cinch.cjs")}"` : shim;
  const cinch = (words: string) => shell(`${command} ${words}`, dir, { CINCH_HOME: state });

  const { flags, requests } = await ollamaServer([
    use("grep", { pattern: "RATE =" }),
    use("read", { path: join(dir, "lib", "tax.py") }),
    use("edit", { path: "lib\\tax.py", old_string: "RATE = 0.19\n\ndef", new_string: "RATE = 0.2\n\ndef" }),
    use("write", { path: "docs/née.md", content: "Twenty.\n" }),
    use("bash", { command: "node make.js" }),
  ]);
  put("make.js", 'require("fs").writeFileSync("made.txt", "x"); console.log("Grüße"); process.exit(3)');
  const said = await cinch(`run "Raise the rate." --verify "node check.js" ${flags.join(" ")}`);
  const results = requests.slice(1).map(({ messages }) => messages.at(-1)?.content);
  expect(results, said).toEqual([
    expect.stringContaining("lib/tax.py"),
    expect.stringContaining("amount * RATE"),
    expect.stringContaining("Edited lib"),
    expect.stringContaining("docs/née.md"),
    expect.stringMatching(/Grüße.*Exit code 3/s),
  ]);
  expect({ tax: text("lib/tax.py"), made: has("made.txt") }).toEqual({ tax: TAX.replace("0.19", "0.2"), made: true });

  await cinch("undo");
  expect({ tax: text("lib/tax.py"), made: has("made.txt"), docs: has("docs") }).toEqual({
    tax: TAX,
    made: false,
    docs: false,
  });
  expect(await cinch(`doctor --report ${flags.join(" ")}`).catch((error) => error.stdout)).toMatch(
    WINDOWS ? /warn +sandbox/ : /sandbox +(bubblewrap|landlock|seatbelt)/,
  );
  expect(existsSync(join(prefix, WINDOWS ? "" : "lib", "node_modules/cinch-agent/dist/cache"))).toBe(true);
});
