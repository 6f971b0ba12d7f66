import { execFile } from "node:child_process";
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ollamaServer, use } from "../support/ollama-server.js";

const NOBODY = 65_534;
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const base = mkdtempSync(join(tmpdir(), "cinch-install-"));
const source = join(base, "cinch");
const thisNode = dirname(process.execPath);
/** The folder that holds another Node's `node` and `npm`. `.ci/run` provides Node 24. */
const otherNode = process.env.CINCH_TEST_NODE ?? thisNode;

function folder(name: string) {
  const path = join(base, name);
  mkdirSync(path, { recursive: true });
  if (user.uid) chownSync(path, NOBODY, NOBODY);
  return path;
}

/** Runs a shell line as an ordinary user whose global packages go to `prefix`. */
async function shell(line: string, cwd: string, node = thisNode, prefix = cwd) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry)|NODE_ENV|INIT_CWD|XDG_)/.test(name),
  );
  const PATH = [join(prefix, "bin"), node, "/usr/local/bin", "/usr/bin", "/bin"].join(delimiter);
  const env = { ...Object.fromEntries(inherited), PATH, HOME: folder("home"), npm_config_prefix: prefix };
  const running = promisify(execFile)("sh", ["-ec", line], { cwd, env, ...user, maxBuffer: 1e8 });
  running.child.stdin?.end();
  return (await running.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)))).stdout;
}

function readmeCommand(piece: string) {
  const line = readFileSync("README.md", "utf8")
    .split("\n")
    .find((text) => text.startsWith("npm ") && text.includes(piece));
  expect(line, `the README has no command with ${piece}`).toBeDefined();
  return String(line);
}

async function expectWorkingCommand(node: string, prefix: string) {
  const work = folder(`work-${Math.random()}`);
  const { flags, requests } = await ollamaServer([
    use("bash", { command: "echo walnut > made.txt" }),
    use("grep", { pattern: "walnut" }),
  ]);
  expect(await shell(`cinch run "Do the task." ${flags.join(" ")}`, work, node, prefix)).toBe("Finished.\n");
  expect(requests[2]?.messages.at(-1)?.content).toContain("made.txt");
}

/** A strict project whose sources are the code blocks of the library's manual. */
async function expectWorkingLibrary(node: string, specifier: string) {
  const app = folder(`app-${Math.random()}`);
  const blocks = [...readFileSync("docs/library.md", "utf8").matchAll(/^```ts\n(.*?)^```/gms)].map(
    ([, code = ""]) => code,
  );
  for (const [index, code] of blocks.entries()) writeFileSync(join(app, `block${index}.ts`), code);
  const { devDependencies: versions } = JSON.parse(readFileSync("package.json", "utf8"));
  const tools = ["zod", "@types/node", "typescript"].map((name) => `${name}@${versions[name]}`).join(" ");
  await shell(`echo '{"type":"module"}' > package.json; npm install --no-audit ${specifier} ${tools}`, app, node);
  await shell("npx tsc --strict --module nodenext --target es2022 --types node *.ts", app, node);
  const offline = blocks.findIndex((code) => code.includes("scriptedModel"));
  expect(await shell(`node block${offline}.js && echo passed`, app, node)).toBe("passed\n");
}

let tarball = "";

beforeAll(async () => {
  chmodSync(base, 0o755);
  const { stdout } = await promisify(execFile)("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter((name) => name && existsSync(name))) cpSync(file, join(source, file));
  if (user.uid) await promisify(execFile)("chown", ["-R", `${NOBODY}:${NOBODY}`, source]);
  await shell(
    "git init -q && git add -A && git -c user.name=Test -c user.email=test@example.invalid commit -qm Start",
    source,
  );
  await shell(readmeCommand("npm pack"), source, thisNode, folder("packed"));
  tarball = resolve(source, readdirSync(source).find((name) => name.endsWith(".tgz")) ?? "");
});

afterAll(() => rmSync(base, { recursive: true, force: true }));

test("from the tarball, the command and the library work, within 30 MiB and with their notices", async () => {
  const prefix = join(base, "packed");
  await expectWorkingCommand(thisNode, prefix);
  await expectWorkingLibrary(thisNode, tarball);
  expect(await shell("cinch eval --reference --task js-1-constant", folder("eval"), thisNode, prefix)).toContain(
    "sound",
  );
  expect(Number.parseInt(await shell("du -sm lib", prefix), 10)).toBeLessThanOrEqual(30);
  expect(readFileSync(join(prefix, "lib/node_modules/cinch-agent/dist/THIRD-PARTY-NOTICES.txt"), "utf8")).toMatch(
    /^unbash .*Copyright/ms,
  );
});

test("the same tarball works on another Node", async () => {
  const prefix = folder("other");
  await shell(`npm install -g ${tarball}`, prefix, otherNode);
  await expectWorkingCommand(otherNode, prefix);
  await expectWorkingLibrary(otherNode, tarball);
});

test.each([...new Set([thisNode, otherNode])])(
  "from a git URL, the command and the library work with the Node in %s",
  async (node) => {
    const prefix = folder(`git-${Math.random()}`);
    await shell(readmeCommand("git+URL").replace("git+URL", `git+file://${source}`), prefix, node);
    await expectWorkingCommand(node, prefix);
    await expectWorkingLibrary(node, `git+file://${source}`);
  },
);

test("an install that its user cannot write to keeps its code cache in the data folder", async () => {
  const prefix = folder("read-only");
  await shell(`npm install -g ${tarball} && chmod -R a-w lib`, prefix);
  await expectWorkingCommand(thisNode, prefix).finally(() => shell("chmod -R u+w lib", prefix));
  expect(readdirSync(join(base, "home/.local/share/cinch/code-cache"))).toEqual([expect.stringMatching(/-run$/)]);
});
