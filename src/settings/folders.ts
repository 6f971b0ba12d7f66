import { join, resolve } from "node:path";
import type { Host } from "./host.js";

/** Where each platform keeps a program's settings and its data. */
export function userFolders(home: string, env: Host["env"]): Pick<Host, "configFolder" | "dataFolder"> {
  const both = (config: string, data = config): Pick<Host, "configFolder" | "dataFolder"> => ({
    configFolder: config,
    dataFolder: data,
  });
  if (env.CINCH_HOME) return both(resolve(env.CINCH_HOME));
  if (process.platform === "darwin") return both(join(home, "Library", "Application Support", "cinch"));
  const [config, data] =
    process.platform === "win32"
      ? [env.APPDATA || join(home, "AppData", "Roaming"), env.LOCALAPPDATA || join(home, "AppData", "Local")]
      : [env.XDG_CONFIG_HOME || join(home, ".config"), env.XDG_DATA_HOME || join(home, ".local", "share")];
  return both(join(config, "cinch"), join(data, "cinch"));
}
