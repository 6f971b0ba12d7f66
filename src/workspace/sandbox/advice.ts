import { existsSync, readFileSync } from "node:fs";

const APPARMOR =
  "AppArmor keeps bubblewrap from making user namespaces. To allow it alone: sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict";

function contentOf(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined;
}

/** What would give this Linux machine the full sandbox. */
export function bubblewrapAdvice(isInstalled: boolean, read: typeof contentOf = contentOf): string {
  const isContainer = ["/.dockerenv", "/run/.containerenv"].some((file) => read(file) !== undefined);
  const switchedOff = ["user/max_user_namespaces", "kernel/unprivileged_userns_clone"].find(
    (name) => read(`/proc/sys/${name}`) === "0",
  );
  // A container shows its host's switches, and can change none of them.
  const obstacle = isContainer
    ? "In a container bubblewrap needs user namespaces, which Docker's default profiles refuse. If the container is confinement enough, use --sandbox danger-full-access."
    : read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") === "1"
      ? APPARMOR
      : switchedOff &&
        `bubblewrap needs user namespaces, which the sysctl ${switchedOff.replace("/", ".")} = 0 forbids.`;
  if (!isInstalled) return ["Install bubblewrap for the full sandbox.", obstacle].filter(Boolean).join(" ");
  return (
    obstacle || "bubblewrap is installed, but does not work here. `bwrap --unshare-all --ro-bind / / true` shows why."
  );
}
