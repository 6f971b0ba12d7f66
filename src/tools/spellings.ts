import { isJsonObject, type Json, type JsonObject } from "../core/json.js";
import type { ToolSchema } from "../core/model.js";
import { quoted } from "../core/quoting.js";
import { parseLiteral } from "../models/recovery/literal.js";
import { isMilliseconds } from "./shell-notes.js";

/** In lower case, with no separators. */
const TOOL_NAMES: Record<string, string> = {
  read: "readfile openfile open view viewfile cat fileread ls list listdir listdirectory listfiles printtree",
  write: "writefile writetofile createfile create savefile filewrite",
  edit: "editfile strreplace replace replaceinfile searchreplace replacestringinfile multiedit fileedit",
  bash: "shell sh run runcommand runshellcommand runterminalcmd runinterminal exec execute execcommand executecommand executebash shellcommand localshell terminal powershell",
  job: "bashoutput joboutput writestdin",
  grep: "search searchfiles searchfilecontent grepsearch searchcode ripgrep rg",
  glob: "find findfiles findfile filesearch globfiles",
  todowrite: "updateplan writetodos todo todos updatetodolist plan",
  task: "agent subagent spawnagent delegate",
  webfetch: "fetch fetchurl readurl",
  question: "askuser askuserquestion askfollowupquestion ask",
  apply_patch: "patch",
};

/** One tool of other agents that does three jobs, named by its `command`. */
const EDITORS = ["strreplaceeditor", "strreplacebasededittool", "texteditor"];
const EDITOR_COMMANDS: Record<string, string> = { view: "read", create: "write", str_replace: "edit" };

/** Letter case and separators need no entry. */
const SYNONYMS: Record<string, string> = {
  path: "file_path file filename absolute_path relative_path relative_workspace_path target_file dir dir_path directory target_directory folder",
  content: "contents text file_text file_content new_content data body",
  old_string: "old old_str old_text old_content search find",
  new_string: "new new_str new_text new_content replace replacement",
  replace_all: "all",
  command: "cmd script",
  background: "run_in_background is_background",
  pattern: "query regex glob glob_pattern",
  include: "glob file_pattern include_pattern",
  context: "context_lines lines_of_context",
  symbol: "function function_name symbol_name definition",
  offset: "start_line line_start",
  limit: "max_lines num_lines",
  id: "job job_id bash_id shell_id session_id",
  input: "stdin chars",
  tty: "pty interactive",
  todos: "plan items tasks steps",
  text: "content step title task description",
  agent: "subagent_type agent_type",
  prompt: "task instructions message",
  patch: "input patch_text diff",
  url: "uri link",
  options: "choices",
  pending: "todo open not_started",
  in_progress: "doing active started",
  completed: "done complete finished",
};

/** A command that is run in the wrong folder can do harm, so none of these may be ignored. */
const FOLDER_KEY = /^(?:cwd|dir|directory|dir_?path|work(?:ing)?_?dir(?:ectory)?)$/i;
/** With a path and nothing else, this is a whole file. */
const WHOLE_CONTENT = /^(?:new_?|file_?)?contents?$/i;
/** Models trained on Codex call its patch tool as if it were a program. */
const PATCH_COMMAND =
  /^apply_?patch\s+(?:<<\s*["']?(\w+)["']?\n)?(?<patch>\*\*\* Begin Patch\n.*\n\*\*\* End Patch)\s*\1\s*$/s;

type Reshape = (input: JsonObject) => JsonObject[];

const RESHAPES: Record<string, Reshape> = {
  read({ view_range: range, line_end, end_line, ...input }) {
    const [first, last] = Array.isArray(range)
      ? range
      : [input.offset ?? input.line_start ?? input.start_line, line_end ?? end_line];
    if (Array.isArray(range) && first) input.offset = first;
    if (Number(last) > 0) input.limit = Number(last) - Number(first ?? 1) + 1;
    return [Object.keys(input).length > 0 ? input : { path: "." }];
  },
  edit({ edits, ...input }) {
    const list = [decoded(edits ?? [])].flat().map(decoded).filter(isJsonObject);
    return list.length > 0 ? list.map((edit) => ({ ...input, ...edit })) : [edits ? { ...input, edits } : input];
  },
  todowrite(input) {
    const lists = Object.entries(input).map(([key, given]) => {
      const list = decoded(given);
      return [key, Array.isArray(list) ? list.map(withStatus) : given];
    });
    return [Object.fromEntries(lists)];
  },
  apply_patch(input) {
    const patch = patchIn(input);
    return [patch ? { patch } : input];
  },
  bash({ timeoutMs, timeout_ms = timeoutMs ?? 0, ...rest }) {
    const { [folderKey(rest)]: folder, ...input } = rest;
    const key = "cmd" in input && !("command" in input) ? "cmd" : "command";
    const given = input[key];
    const command = Array.isArray(given) ? commandLine(given) : given;
    if (typeof command === "string") {
      input[key] = folder && folder !== "." ? `cd ${shellWord(folder)} || exit\n${command}` : command;
    }
    const seconds = Math.ceil(Number(timeout_ms) / 1000);
    if (seconds > 0) input.timeout = isMilliseconds(seconds) ? seconds * 1000 : seconds;
    return [input];
  },
};

const decoded = (value: Json): Json => (typeof value === "string" ? (parseLiteral(value) ?? value) : value);
const folderKey = (input: JsonObject): string => Object.keys(input).find((key) => FOLDER_KEY.test(key)) ?? "cwd";

/** An item of a plan may have a tick in place of a status. */
function withStatus(item: Json): Json {
  if (!isJsonObject(item) || "status" in item) return item;
  const { completed, done, ...rest } = item;
  const tick = String(completed ?? done);
  return tick === "true" || tick === "false" ? { ...rest, status: tick === "true" ? "completed" : "pending" } : item;
}

function patchIn(input: JsonObject): string | undefined {
  const words = [input.command ?? input.cmd ?? []].flat();
  const command = words[0] === "apply_patch" ? words.join(" ") : commandLine(words);
  const isHere = (input[folderKey(input)] || ".") === ".";
  return isHere ? PATCH_COMMAND.exec(command)?.groups?.patch : undefined;
}

function shellWord(word: Json): string {
  const text = String(word);
  return /^[\w@%+=:,./-]+$/.test(text) ? text : quoted(text);
}

function commandLine(words: Json[]): string {
  const isScript = words.length === 3 && /^(?:\S*\/)?(?:ba|z)?sh -l?c$/.test(words.slice(0, 2).join(" "));
  return isScript || words.length === 1 ? String(words.at(-1)) : words.map(shellWord).join(" ");
}

const wordsOf = (table: Record<string, string>, key: string): string[] =>
  Object.hasOwn(table, key) ? (table[key]?.split(" ") ?? []) : [];

/** Other agents' names for the built-in tools and their arguments, which models learn in training. */
export const spellings = {
  synonyms: (word: string): string[] => wordsOf(SYNONYMS, word),
  /** A tool that is called with another's arguments. */
  meantTool({ name, parameters: { properties } }: ToolSchema, input: JsonObject): string | undefined {
    if (name === "bash") return patchIn(input) && "apply_patch";
    const keys = Object.keys(input);
    const content = keys.find((key) => WHOLE_CONTENT.test(key));
    const hasPath = keys.some((key) => /^(?:file_?)?path$/i.test(key));
    const isWrite = keys.length === 2 && hasPath && content && !(isJsonObject(properties) && content in properties);
    return name === "edit" && isWrite ? "write" : undefined;
  },
  toolFor(name: string, input: JsonObject): string | undefined {
    if (EDITORS.includes(name)) return wordsOf(EDITOR_COMMANDS, String(input.command ?? "view"))[0];
    return Object.keys(TOOL_NAMES).find((tool) => wordsOf(TOOL_NAMES, tool).includes(name));
  },
  reshape({ name, parameters }: ToolSchema, input: JsonObject): JsonObject[] {
    // A program's own tool may share a built-in name, and really take these arguments.
    const declared = isJsonObject(parameters.properties) ? parameters.properties : {};
    const takesList = (key: string): boolean => isJsonObject(declared[key]) && declared[key].type !== "string";
    const isForeign = Object.entries(input).some(
      ([key, value]) => !(key in declared) || (Array.isArray(value) && !takesList(key)),
    );
    const needsPath = Object.keys(input).length === 0 && "path" in declared;
    const takesStatus = name === "todowrite" && JSON.stringify(declared).includes('"in_progress"');
    if (!isForeign && !needsPath && !takesStatus) return [input];
    const { command, ...rest } = input;
    const isEditorCall = !("command" in declared) && wordsOf(EDITOR_COMMANDS, String(command))[0] === name;
    const own = isEditorCall ? rest : input;
    return Object.hasOwn(RESHAPES, name) ? (RESHAPES[name]?.(own) ?? [own]) : [own];
  },
};
