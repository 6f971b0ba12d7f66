import { arch, availableParallelism, cpus, release, totalmem, type } from "node:os";
import { formatBytes } from "../core/text.js";
import { VERSION } from "../core/version.js";
import type { Host } from "../settings/host.js";
import { rowsOf, type SettingKey, type Settings } from "../settings/settings.js";
import { snakeCase } from "../settings/value-types.js";
import { looksSecret } from "../workspace/environment.js";

/** The texts that are shown. Any other may hold a key, a command or a private name. */
const SHOWN: readonly SettingKey[] = ["provider", "model", "think", "editFormat", "toolMode", "sandbox", "approval"];
const SHORTEST_SECRET = 6;

/** What a report says of the machine and the settings, by name. */
export function reportFacts(settings: Settings, { env }: Host, shell: string): [string, string][] {
  const set = rowsOf().flatMap(([key, row]) => {
    const value = settings[key];
    if (value === undefined || value === row.default) return [];
    const isShown = typeof value === "number" || typeof value === "boolean" || SHOWN.includes(key);
    return `${snakeCase(key)} ${isShown ? value : typeof value === "string" ? "(set)" : `(${Object.keys(value).length} set)`}`;
  });
  const terminal = [
    env.TERM_PROGRAM,
    env.TERM,
    env.TMUX && "tmux",
    env.WT_SESSION && "Windows Terminal",
    env.WSL_DISTRO_NAME && "WSL",
  ];
  return [
    ["cinch", `${VERSION} on Node ${process.versions.node}`],
    ["system", `${type()} ${release()} ${arch()}${process.getuid?.() === 0 ? ", as root" : ""}`],
    ["machine", `${availableParallelism()} × ${cpus()[0]?.model.trim() ?? "unknown"}, ${formatBytes(totalmem())}`],
    ["shell", shell],
    ["terminal", terminal.filter(Boolean).join(", ") || "none"],
    ["settings", set.join(", ") || "the defaults"],
  ];
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Takes keys, the private parts of addresses, and the user's folders out of a text. A server's error may quote any of them. */
export function redactor(
  { providers = {}, extraBody, models = {} }: Settings,
  { env, home, root }: Host,
): (text: string) => string {
  const keyNames = Object.values(providers).map(({ envKey }) => envKey);
  const secrets = [
    ...Object.entries(env).flatMap(([name, value = ""]) =>
      keyNames.includes(name) || looksSecret(name, value) ? value : [],
    ),
    ...textsIn([
      extraBody,
      Object.values(models).map((own) => own.extraBody),
      Object.values(providers).map(({ headers }) => headers),
    ]),
  ].flatMap((secret) => [secret, secret.replace(/^Bearer /i, "")]);
  const hidden = [
    ...secrets.filter(({ length }) => length >= SHORTEST_SECRET).map((secret) => [secret, "(hidden)"] as const),
    ...(
      [
        [home, "~"],
        [root, "(project)"],
      ] as const
    ).filter(([folder]) => /[\\/]./.test(folder)),
  ].sort(([one], [other]) => other.length - one.length);
  return (text) =>
    hidden
      .reduce((safe, [secret, standIn]) => safe.replaceAll(secret, standIn), text)
      .replace(/(?<=:\/\/)[^\s/]*@/g, "")
      .replace(/(:\/\/[^\s?]*)\?\S+/g, "$1");
}
