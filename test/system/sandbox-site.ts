import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { findProgram, searchFolders } from "../../src/workspace/paths.js";
import { site } from "../workspace/site.js";

export const BACKENDS = ["bubblewrap", "landlock"];

const folders = searchFolders(process.env.PATH);
export const isInstalled = (program: string) => Boolean(findProgram(program, folders));

/** A git repository, and a workspace that must use this back end. */
export function sandboxSite(backend: string, files = {}, base = "/var/tmp") {
  const project = site(files, base);
  if (backend === "landlock") {
    // As on a machine that refuses user namespaces.
    project.put("../bin/bwrap", "#!/bin/sh\nexit 1\n");
    fs.chmodSync(project.at("../bin/bwrap"), 0o755);
    project.env.PATH = `${project.at("../bin")}${path.delimiter}${project.env.PATH}`;
  }
  project.put("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: project.root, env: project.env, encoding: "utf8", stdio: "pipe" });
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-q", "--allow-empty", "-m", "Start");
  return { ...project, git };
}
