import { spawn } from "node:child_process";
import { createInterface, type Interface } from "node:readline";
import { configuredServers, signInFolder } from "../app/mcp-servers.js";
import { networkOptions } from "../app/network.js";
import { CinchError } from "../core/errors.js";
import { fillVariables, type McpServerSettings, withVariables } from "../extensions/mcp/config.js";
import { logIn } from "../extensions/mcp/login.js";
import { type SignInFile, signInFile } from "../extensions/mcp/sign-ins.js";
import { EXIT } from "../present/exit-codes.js";
import { flagError } from "../settings/flags.js";
import type { Host, Invocation } from "../settings/host.js";
import { windowsProgram } from "../workspace/paths.js";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: [windowsProgram("rundll32.exe"), "url.dll,FileProtocolHandler"],
};

export async function login(invocation: Invocation): Promise<number> {
  const { host, settings, signal } = invocation;
  const { name, server, file } = remoteServer(invocation);
  // Only now, so that the secret's variable need not be set at every start.
  const clientSecret = server.oauth?.clientSecret && fillVariables(server.oauth.clientSecret, host.env);
  let pasted: Interface | undefined;
  try {
    const signIn = await logIn(
      { ...server, oauth: { ...server.oauth, clientSecret } },
      {
        network: networkOptions(settings),
        signal,
        visit(page, arrive) {
          host.notify(
            `Sign in at:\n${page.href}\nIf your browser is on another machine, paste the address that it ends at.`,
          );
          pasted = createInterface({ input: process.stdin, terminal: false }).on("line", (line) => {
            if (line.trim() && !arrive(line.trim())) host.notify("That is not the address that this sign-in ends at.");
          });
          openBrowser(page, host);
        },
      },
    );
    file.write(signIn);
  } finally {
    pasted?.close();
  }
  host.notify(`Signed in to "${name}". Try it with: cinch mcp list`);
  return EXIT.done;
}

export function logout(invocation: Invocation): number {
  const { name, file } = remoteServer(invocation);
  invocation.host.notify(file.remove() ? `Deleted the sign-in to "${name}".` : `You were not signed in to "${name}".`);
  return EXIT.done;
}

function remoteServer(invocation: Invocation): { name: string; server: McpServerSettings; file: SignInFile } {
  const { host, words } = invocation;
  const [name, another] = words;
  if (!name || another) throw flagError("Name one server.", "mcp");
  const remote = new Map(Object.entries(configuredServers(invocation)).filter(([, { url }]) => url));
  const written = remote.get(name);
  if (!written) {
    throw new CinchError("usage", `No server with an address is named "${name}".`, {
      fix: remote.size > 0 ? `Choose from: ${[...remote.keys()].join(", ")}.` : "Add one with: cinch mcp add NAME URL",
    });
  }
  const server = withVariables(written, host.env);
  return { name, server, file: signInFile(signInFolder(host), server.url ?? "") };
}

/** The address has been printed, so a machine without a browser loses nothing. */
function openBrowser(page: URL, { env }: Host): void {
  if (!env.BROWSER && !process.stderr.isTTY) return;
  const [command = "xdg-open", ...args] = env.BROWSER ? [env.BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, page.href], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
