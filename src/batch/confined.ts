import type { Host } from "../cli/host.js";
import type { Settings } from "../config/settings.js";
import type { Workspace } from "../core/workspace.js";
import { localWorkspace } from "../workspace/local.js";

/** A sandbox for a command that is not the model's own: a check, a set-up or another agent. These must write. */
export function workspaceFor(host: Host, settings: Settings): Workspace {
  return localWorkspace({
    cwd: host.cwd,
    root: host.root,
    sandbox: settings.sandbox === "read-only" ? "workspace-write" : settings.sandbox,
    network: settings.network,
    writableRoots: settings.writableRoots,
    hiddenPaths: settings.hiddenPaths,
    protectedPaths: [host.configFolder, host.dataFolder],
    confineReads: settings.confineReads,
    env: host.env,
    keepEnv: settings.keepEnv,
    notify: host.notify,
  });
}
