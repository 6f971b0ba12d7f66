import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { ollamaServer, type ServerScript } from "./ollama-server.js";

export const CINCH = fileURLToPath(new URL("../../dist/cinch.cjs", import.meta.url));

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cinch-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** What Windows' programs need beside the path. */
export function windowsVariables(home: string) {
  return process.platform === "win32" ? { USERPROFILE: home, PATHEXT: ".COM;.EXE;.BAT;.CMD" } : {};
}

interface RunOptions {
  input?: string;
  env?: Record<string, string>;
  during?(child: ChildProcess): unknown;
}

/** A scratch project with a home and a state folder of its own, and the built command run inside it. */
export function project(files: Record<string, string | Uint8Array> = {}) {
  const base = scratchFolder();
  const [dir, home, state] = ["project", "home", "state"].map((name) => join(base, name)) as [string, string, string];
  for (const folder of [dir, home, state]) mkdirSync(folder);
  const env = {
    PATH: process.env.PATH ?? "",
    HOME: home,
    CINCH_HOME: state,
    LANG: "C.UTF-8",
    TERM: "dumb",
    ...windowsVariables(home),
  };

  function put(file: string, content: string | Uint8Array) {
    mkdirSync(dirname(resolve(dir, file)), { recursive: true });
    writeFileSync(resolve(dir, file), content);
  }

  async function cinch(args: string[], { input, during, env: extra }: RunOptions = {}) {
    const stdin = input === undefined ? "ignore" : "pipe";
    const child = spawn(process.execPath, [CINCH, ...args], {
      cwd: dir,
      env: { ...env, ...extra },
      stdio: [stdin, "pipe", "pipe"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    child.stdin?.on("error", () => {}).end(input);
    const [code] = await Promise.all([new Promise<number | null>((done) => child.on("close", done)), during?.(child)]);
    return { code, ...output };
  }

  /** Runs the command against a server that plays the script. */
  async function play(
    script: ServerScript,
    args = ["run", "Do the task."],
    options: RunOptions & { window?: number } = {},
  ) {
    const { requests, flags } = await ollamaServer(script, options);
    const result = await cinch([...args, ...flags], options);
    return {
      ...result,
      requests,
      sent: requests.flatMap(({ messages }) => messages.map(({ content }) => content)).join("\n"),
    };
  }

  for (const [file, content] of Object.entries(files)) put(file, content);
  const has = (file: string) => existsSync(resolve(dir, file));
  const text = (file: string) => readFileSync(resolve(dir, file), "utf8");
  return { base, dir, home, state, env, put, has, text, cinch, play };
}
