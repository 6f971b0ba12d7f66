export type Environment = Readonly<Record<string, string | undefined>>;

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(TOKEN|(API|ACCESS|PRIVATE)KEY)S?(_|$)|(^|_)(KEYS?|PASS|PAT|AUTH|DSN|COOKIE)(_|$)|_PWD$/i;
const ADDRESS_WITH_PASSWORD = /:\/\/[^\s/:@]*:[^\s/@]+@/;
/** These only look secret. Git refuses to start when one of its numbered settings is missing. */
const HARMLESS_NAME = /^(SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+)$/;

/** Nobody is there to page, edit or type a password, so whatever wants that must fail at once. */
const UNATTENDED = {
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  // Git keeps the message that it proposes for a merge, and aborts a commit that has none.
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  PYTHONUNBUFFERED: "1",
  npm_config_update_notifier: "false",
};

/** The variables that a command gets. */
export function commandEnvironment(env: Environment, keep: readonly string[] = []): Environment {
  const kept = Object.entries(env).filter(([name, value]) => keep.includes(name) || !looksSecret(name, value ?? ""));
  return { ...Object.fromEntries(kept), FORCE_COLOR: undefined, ...UNATTENDED };
}

export function looksSecret(name: string, value: string): boolean {
  return (SECRET_NAME.test(name) && !HARMLESS_NAME.test(name)) || ADDRESS_WITH_PASSWORD.test(value);
}

/** By its name in capitals. Windows writes `Path`, and only `process.env` itself overlooks that. */
export function variableOf(env: Environment, name: string): string | undefined {
  return env[name] ?? Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
}
