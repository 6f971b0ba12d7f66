import { dirname, isAbsolute, join, relative, sep } from "node:path";
import type { Json } from "../core/json.js";
import { type Action, type CallContext, type Dispatch, isAction, type Layer, type Toolbox } from "../core/run.js";
import { type Effect, failure, isAsk } from "../core/tool.js";
import { requestWork } from "../core/work.js";
import type { Workspace } from "../core/workspace.js";
import { lookAlike, spelledOut } from "../tools/files/look-alikes.js";
import { mentionedPaths } from "../tools/files/named-paths.js";
import { isInside, shownPath } from "../tools/files/paths.js";

/** In a command any word may start with a slash, so only the places where models imagine a project count. */
const PATH_IN_COMMAND =
  /(?<=^|[\s<>"'])(?:\/(?:home|Users|path\/to|projects?|workspace|repo)\/[\w./@+-]+|[A-Za-z]:[\\/]+(?:Users|path|[Pp]rojects?|workspace|repo)[\\/][\w.\\/@+-]+)(?=$|[\s;&|)"'])/g;
const ON_A_DRIVE = /^[a-z]:[\\/]/i;
/** Here it would be the odd name of a file in the project. */
const isForeign = (path: string): boolean => sep === "/" && ON_A_DRIVE.test(path);
/** Such a command makes its own folders, speaks of another machine's, or carries text. */
const PATHS_MAY_BE_REAL = /\b(?:mkdir|clone|ssh|scp|rsync|docker|podman|kubectl|adb|chroot)\b|<</;
const PATH_IN_PATCH = /(?<=^ {0,8}\*\*\* [\w ]{1,20}: ).+/gm;
const MOST_SEGMENTS = 32;

/**
 * Small models put an imagined folder such as /home/user/project before a path, and an error does not cure them.
 * And any model may type a name in another Unicode form than the file has.
 */
export function redirectInventedPaths(toolbox: Toolbox): Layer<Dispatch> {
  return (next) => async (action, context) => {
    const redirects = new Map<string, string>();
    for (const effect of action.effects) {
      const twin = "path" in effect && (await twinOf(effect.path, context.workspace).catch(() => undefined));
      if (twin) redirects.set(effect.path, twin);
      for (const path of absolutePaths(effect)) {
        const real = await realPath(path, effect, context).catch(() => undefined);
        if (real && !twin) redirects.set(path, real);
        else if (effect.kind === "write" && isForeign(path) && !(await context.workspace.stat(path)))
          return failure(`${path} is a Windows path, and this is not Windows. Use a path relative to the project.`);
      }
    }
    if (redirects.size === 0) return next(action, context);

    // The new call is validated here and judged by the layers below, like any other.
    const redirected = await toolbox.prepare({ ...action.call, arguments: redirectArguments(action, redirects) });
    if (!isAction(redirected)) return next(action, context);
    const result = await next(redirected, context);
    if (isAsk(result)) return result;
    const notes = [...redirects].map(
      ([invented, real]) => `${invented} does not exist, so ${spelledOut(real)} was used.`,
    );
    return { ...result, content: [...notes, result.content].join("\n") };
  };
}

async function twinOf(path: string, workspace: Workspace): Promise<string | undefined> {
  return (await withSlashes(path, workspace)) ?? lookAlike(workspace, path);
}

function absolutePaths(effect: Effect): string[] {
  if (effect.kind === "read" || effect.kind === "write")
    return isAbsolute(effect.path) || isForeign(effect.path) ? [effect.path] : [];
  if (effect.kind !== "exec" || effect.job || PATHS_MAY_BE_REAL.test(effect.command)) return [];
  return effect.command.match(PATH_IN_COMMAND) ?? [];
}

async function isMeantAsItStands(
  path: string,
  kind: Effect["kind"],
  request: string,
  workspace: Workspace,
): Promise<boolean> {
  if (isInside(workspace.resolve(workspace.root), workspace.resolve(path))) return true;
  if (request.includes(path) || (await workspace.stat(dirname(path)))) return true;
  // So is a new folder where the sandbox lets the model write, as in the temporary folder.
  return (
    kind === "write" && workspace.mode !== "danger-full-access" && workspace.access("write", path).decision === "allow"
  );
}

/** `lib\tax.py`, where a backslash parts no names, but there is a folder `lib`. */
async function withSlashes(path: string, workspace: Workspace): Promise<string | undefined> {
  if (sep !== "/" || !path.includes("\\") || isForeign(path) || (await workspace.stat(path))) return undefined;
  const slashed = path.replaceAll("\\", "/");
  return (await workspace.stat(dirname(slashed)))?.kind === "folder" ? slashed : undefined;
}

async function realPath(path: string, effect: Effect, { workspace, log }: CallContext): Promise<string | undefined> {
  const { kind } = effect;
  const request = log.read(requestWork).request?.text ?? "";
  if (await (isForeign(path) ? workspace.stat(path) : isMeantAsItStands(path, kind, request, workspace)))
    return undefined;

  const segments = path.split(/[\\/]+/).slice(1);
  if (segments.length > MOST_SEGMENTS || segments.includes("..")) return undefined;
  const endings = segments.map((_, index) => segments.slice(index).join("/")).filter(Boolean);
  const named = mentionedPaths(request).map((mention) => mention.path.replace(/^\.\//, ""));
  const requested = endings.find((ending) => named.includes(ending));
  const infos = await Promise.all(endings.map((ending) => workspace.stat(ending)));
  const files = endings.filter((_, index) => infos[index]?.kind === "file");
  const folders = kind === "read" ? endings.filter((_, index) => infos[index]?.kind === "folder") : [];
  const [only, another] = files.length > 0 ? files : folders;
  // A bare name in the request, such as tax.py, gives way to the file that the model has since found at lib/tax.py.
  const real = another ? requested : only && only.length > (requested?.length ?? 0) ? only : (requested ?? only);
  if (!real || !isInside(workspace.resolve(workspace.root), workspace.resolve(real))) return undefined;
  if (kind !== "exec") return shownPath(workspace, real);
  return relative(effect.shell?.cwd ?? workspace.cwd, join(workspace.cwd, real))
    .replaceAll(sep, "/")
    .replace(/^-/, "./-");
}

/** Changes what names the path, and never content that merely mentions it. */
function redirectArguments({ call, effects }: Action, redirects: Map<string, string>): Record<string, Json> {
  const real = (path: string): string => redirects.get(path) ?? path;
  const texts = Object.entries(call.arguments).filter(
    (entry): entry is [string, string] => typeof entry[1] === "string",
  );
  const whole = texts.filter(([, value]) => redirects.has(value));
  const named = whole.filter(([key]) => /path|file/i.test(key));
  const within = effects.some(({ kind }) => kind === "exec") ? PATH_IN_COMMAND : PATH_IN_PATCH;
  const changed =
    whole.length > 0
      ? (named.length > 0 ? named : whole).map(([key, value]) => [key, real(value)])
      : texts.map(([key, value]) => [key, value.replace(within, real)]);
  return { ...call.arguments, ...Object.fromEntries(changed) };
}
