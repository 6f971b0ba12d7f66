import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { type LocalWorkspaceOptions, localWorkspace } from "../../src/workspace/local.js";
import { windowsVariables } from "../support/project.js";

/** A scratch project beside a made-up home folder, a state folder and a folder named `outside`. */
export function site(files: Record<string, string | Uint8Array> = {}, base = tmpdir()) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(base, "cinch-site-")));
  const [root, home, state, outside] = ["project", "home", "state", "outside"].map((name) => path.join(top, name));
  for (const folder of [root, home, state, outside]) fs.mkdirSync(folder);
  const opened = [];
  onTestFinished(async () => {
    await Promise.all(opened.map((workspace) => workspace.close()));
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });

  const at = (file: string) => path.resolve(root, file);
  const env = { PATH: process.env.PATH, HOME: home, ...windowsVariables(home) };
  const notices: string[] = [];
  function put(file: string, content: string | Uint8Array) {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), content);
  }
  function open(options: Partial<LocalWorkspaceOptions> = {}) {
    const notify = (text: string) => void notices.push(text);
    const workspace = localWorkspace({ cwd: root, protectedPaths: [state], env, notify, ...options });
    opened.push(workspace);
    return workspace;
  }
  for (const [file, content] of Object.entries(files)) put(file, content);
  const has = (file: string) => fs.existsSync(at(file));
  const text = (file: string) => fs.readFileSync(at(file), "utf8");
  return { top, root, home, state, outside, env, notices, at, put, open, has, text };
}

/** Ends by itself after a minute, should a test fail to end it. */
export const HEARTBEAT = "for i in $(seq 1200); do echo . >> beat; sleep 0.05; done";

/** Whether the heartbeat stays silent for a while. */
export async function isSilent(project: ReturnType<typeof site>) {
  const before = project.text("beat");
  await new Promise((resolve) => setTimeout(resolve, 300));
  return project.text("beat") === before;
}
