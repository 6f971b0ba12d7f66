import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { workspaceFor } from "../../app/agent-settings.js";
import { redactor, reportFacts } from "../../app/bug-report.js";
import { languageChecks } from "../../app/language-checks.js";
import { type ChosenModel, choose } from "../../app/models/choose-model.js";
import { checkSpeed, checkToolCall, checkWindow, type Finding } from "../../app/models/model-checks.js";
import { messageOf, toCinchError } from "../../core/errors.js";
import type { Model } from "../../core/model.js";
import { formatBytes, oneLine, printable } from "../../core/text.js";
import { profileOf } from "../../models/profiles.js";
import { withRetry } from "../../models/retry.js";
import type { Command, Invocation } from "../../settings/host.js";
import { globsFor, type Settings } from "../../settings/settings.js";
import { snakeCase } from "../../settings/value-types.js";
import { bytesIn } from "../../workspace/snapshots/storage.js";

const WORTH_NAMING_BYTES = 10e6;

export const command: Command = {
  usage: ["doctor [--report]"],
  details: "Sends the model two short requests that hold nothing of yours. Exits 1 if a check fails.",
  takes: "agent",
  flags: { report: { help: "Add what a bug report needs, and leave out keys and your folders' names" } },
  async run(invocation) {
    const { settings, host, signal } = invocation;
    let failures = 0;
    const redact = invocation.flags.report ? redactor(settings, host) : (text: string) => text;

    async function check(name: string, run: () => Finding | Promise<Finding>): Promise<boolean> {
      const { grade, text, fix } = await (async () => run())().catch((error: unknown): Finding => {
        signal.throwIfAborted();
        const { message, fix } = toCinchError(error);
        return { grade: "fail", text: message, fix };
      });
      const lines = [`${grade.padEnd(6)}${name.padEnd(15)}${text}`, ...(fix ? [`${" ".repeat(21)}Fix: ${fix}`] : [])];
      process.stdout.write(`${printable(redact(lines.join("\n")))}\n`);
      if (grade === "fail") failures++;
      return grade !== "fail";
    }

    const facts = invocation.flags.report ? reportFacts(settings, host, workspaceFor(settings, host).shell) : [];
    for (const [name, text] of facts)
      process.stdout.write(`${printable(redact(`${"".padEnd(6)}${name.padEnd(15)}${text}`))}\n`);
    await check("configuration", () => checkConfiguration(invocation));
    await check("data folder", () => checkDataFolder(host.dataFolder));
    await check("sandbox", () => checkSandbox(invocation));
    for (const [name, finding] of languageChecks(settings, host)) await check(name, finding);

    let chosen: ChosenModel | undefined;
    try {
      const isServed = await check("server", async () => {
        chosen = await choose(settings, host, signal);
        await chosen.model.prepare?.(signal);
        return describeServer(chosen);
      });
      if (chosen && isServed) {
        const served = chosen;
        await check("profile", () => describeProfile(served.model, settings));
        const model = withRetry(served.model, { retries: 1 });
        if (await check("speed", () => checkSpeed(model, signal))) {
          await check("window", () => checkWindow(served, signal));
          await check("tool call", () => checkToolCall(model, signal));
        }
      }
    } finally {
      await chosen?.model.close?.();
    }
    return failures > 0 ? 1 : 0;
  },
};

/** A mistake in a file has already stopped the command, with the file and the key named. */
function checkConfiguration({ host, trusted }: Invocation): Finding {
  const project = join(host.root, ".cinch", "config.toml");
  const text = [join(host.configFolder, "config.toml"), project].filter((file) => existsSync(file)).join(", ");
  if (trusted || !existsSync(project)) return { grade: "ok", text: text || "no file; the defaults apply" };
  return {
    grade: "warn",
    text: `${text}; the project is not trusted, so only its harmless keys apply`,
    fix: "Read its file, then pass --trust.",
  };
}

function checkDataFolder(folder: string): Finding {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    rmSync(mkdtempSync(join(folder, "doctor-")), { recursive: true });
  } catch (error) {
    return { grade: "fail", text: messageOf(error), fix: "Set CINCH_HOME to a folder that you can write to." };
  }
  const parts = readdirSync(folder).map((name) => ({ name, bytes: bytesIn(join(folder, name)) }));
  const total = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  const large = parts.filter(({ bytes }) => bytes >= WORTH_NAMING_BYTES).sort((a, b) => b.bytes - a.bytes);
  const shares = large.map(({ name, bytes }) => `${name} ${formatBytes(bytes)}`).join(", ");
  const detail = shares && `: ${shares}. cinch sessions prune removes old sessions`;
  return { grade: "ok", text: `${folder}, ${formatBytes(total)}${detail}` };
}

async function checkSandbox({ host, settings, signal }: Invocation): Promise<Finding> {
  if (settings.sandbox === "danger-full-access") {
    return { grade: "warn", text: "switched off", fix: "Use --sandbox workspace-write to confine commands." };
  }
  const workspace = workspaceFor(settings, { ...host, notify() {} });
  try {
    const { backend, gaps } = await workspace.confinement();
    const [told, fix] = ["none", "landlock"].includes(backend) ? [gaps.slice(0, -1), gaps.at(-1)] : [gaps];
    // Windows has none to fail.
    if (backend === "none") return { grade: process.platform === "win32" ? "warn" : "fail", text: told.join(" "), fix };
    const { exitCode, output } = await workspace.exec("exit 0", { signal, timeoutMs: 20_000 });
    if (exitCode !== 0) return { grade: "fail", text: `${backend} cannot run a command: ${oneLine(output, 200)}`, fix };
    return gaps.length > 0
      ? { grade: "warn", text: [`${backend}.`, ...told].join(" "), fix }
      : { grade: "ok", text: backend };
  } finally {
    await workspace.close();
  }
}

function describeServer({ model, provider }: ChosenModel): Finding {
  const text = `${model.id} on ${provider ? `${provider.name} at ${provider.address}` : "the embedded engine"}`;
  const unsupported = model.traits?.unsupported ?? [];
  if (unsupported.length === 0) return { grade: "ok", text };
  return { grade: "warn", text: `${text} ignores ${unsupported.join(", ")}`, fix: "Leave those settings out." };
}

/** In the configuration's own words, so that a value can be copied into `[models."GLOB"]`. */
function describeProfile(model: Model, settings: Settings): Finding {
  const { toolMode, editFormat, think, maxOutputTokens, sampling, extraBody, fewTools, attempts } = profileOf(model);
  const values = { toolMode, editFormat, context: model.contextWindow, think, maxOutputTokens, ...sampling };
  const facts = [
    ...Object.entries(values).map(([key, value]) => value !== undefined && `${snakeCase(key)} ${value}`),
    Object.keys(extraBody).length > 0 && `extra_body ${JSON.stringify(extraBody)}`,
    `max_attempts ${settings.maxAttempts ?? attempts}`,
    fewTools && "few tools",
  ];
  const sources = globsFor(settings, model.id).map((glob) => ` [models."${glob}"]`);
  return {
    grade: "ok",
    text: `${facts.filter(Boolean).join(", ")}${sources.length > 0 ? `; with${sources.join(",")}` : ""}`,
  };
}
