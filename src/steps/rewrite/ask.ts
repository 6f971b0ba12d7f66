import type { Project } from "../../code/finding/project.js";
import { isJsonObject, parseJson } from "../../core/json.js";
import type { Message } from "../../core/messages.js";
import type { ModelRequest, Sampling, ToolMode } from "../../core/model.js";
import { awaitReply } from "../../core/reply.js";
import type { Run } from "../../core/run.js";
import { fenced } from "../../core/text.js";
import { estimateTokens } from "../../core/tokens.js";
import { describeTools } from "../../models/constrained/request.js";
import { drafting } from "../../models/drafting.js";
import { profileOf } from "../../models/profiles.js";

export interface Asking {
  run: Run;
  toolMode: ToolMode;
  /** Each question extends this, so the server's cache holds. */
  request: ModelRequest;
  project: Project;
  /** Asking again is quicker than waiting for a reply that starts with words. */
  isHasty?: boolean;
}

const ORDER = "Reply with the changed code only.";
const ROOM_FOR_NEW_TOKENS = 400;
const FENCE = /^(`{3,})([^`]*)$/;

const user = (text: string): Message => ({ role: "user", text });
const assistant = (text: string): Message => ({ role: "assistant", text, calls: [] });

const SAMPLE_START = "def size():";
const orderFor = (line: string): string => `This line is wrong: ${line}\nWrite the correct line.`;
/** Breaks the habit of replying in JSON that the conversation has built up. */
const SAMPLE: Message[] = [
  user(`${fenced(`${SAMPLE_START}\n    return 2`)}\n\nsize should be 3.\n${ORDER}`),
  assistant(fenced(`${SAMPLE_START}\n    return 3`)),
  user(`It should be 4.\n${orderFor("return 3")}`),
  assistant(fenced("return 4")),
];

const roomFor = (code: string): number => Math.ceil(1.5 * estimateTokens(code)) + ROOM_FOR_NEW_TOKENS;

export function askForRewrite(
  asking: Asking,
  code: string,
  wish: string,
  sampling?: Sampling,
): Promise<string | undefined> {
  const question = user(`${fenced(code)}\n\n${wish}\n${ORDER}`);
  return codeBlockAfter(asking, [question], { maxOutputTokens: roomFor(code), sampling });
}

export function askForWholeFile(asking: Asking, path: string, text: string, wish: string): Promise<string | undefined> {
  return askAlone(asking, `${path}:\n${fenced(text)}\n\n${wish}\nReply with the changed ${path} only.`, roomFor(text));
}

export async function askForNewFile(asking: Asking, path: string, wish: string): Promise<string | undefined> {
  const question = `${wish}\nReply with the content of the new file ${path} only, in a code block.`;
  return (
    (await codeBlockAfter(asking, [user(question)], { sampling: asking.request.sampling })) ??
    askAlone(asking, question)
  );
}

/**
 * The last resort, since it costs a server with one slot its cache. It leaves out the conversation, after which a model
 * slips back into calls, and the sample, which is so unlike a file of data that a model copies one or the other.
 */
function askAlone(asking: Asking, question: string, maxOutputTokens?: number): Promise<string | undefined> {
  const system = "You are a careful programmer. Reply tersely, with one code block and no words.";
  const request = { system, messages: [], tools: [], cacheKey: asking.run.log.id };
  const messages = [user(question)];
  return codeBlockAfter({ ...asking, request, isHasty: true }, messages, { messages, maxOutputTokens });
}

/** Whether the model can be held to a list of lines. */
export function canPickLines(asking: Asking): boolean {
  return asking.run.model.traits?.schemas === true && extended(asking, []).tools.length === 0;
}

/** The one of these lines that the model holds to be wrong. */
export async function askWhichLine(
  asking: Asking,
  code: string,
  wish: string,
  lines: string[],
): Promise<string | undefined> {
  const { model, signal } = asking.run;
  const format = { type: "object", properties: { line: { enum: lines } }, required: ["line"] };
  const request = extended(asking, [user(`${fenced(code)}\n\n${wish}\nWhich line is wrong?`)]);
  const reply = await awaitReply(model.stream({ ...request, format, maxOutputTokens: ROOM_FOR_NEW_TOKENS }, signal));
  const picked = parseJson(reply.message.text);
  return lines.find((line) => isJsonObject(picked) && line === picked.line);
}

/** Asked apart from the line itself, since in a JSON string the replacement would end at its first quote. */
export function askForLine(
  asking: Asking,
  code: string,
  wish: string,
  line: string,
  sampling?: Sampling,
): Promise<string | undefined> {
  const maxOutputTokens = 2 * estimateTokens(line) + ROOM_FOR_NEW_TOKENS / 4;
  return codeBlockAfter(asking, [user(`${fenced(code)}\n\n${wish}\n${orderFor(line)}`)], { maxOutputTokens, sampling });
}

async function codeBlockAfter(
  asking: Asking,
  turns: Message[],
  settings: Partial<ModelRequest>,
): Promise<string | undefined> {
  const { model, signal, log } = asking.run;
  const showsSample = turns.some(({ text }) => text.includes(SAMPLE_START));
  const isAlone = asking.request.messages.length === 0;
  let text = "";
  for await (const event of model.stream({ ...extended(asking, turns), ...settings }, signal)) {
    if (event.type === "reply") text = event.reply.message.text;
    else if (event.type === "retry") text = "";
    else if (event.type === "delta" && event.channel === "text") text += event.text;
    if (event.type === "delta" && text) for (const news of drafting(text, event.text.length, "an edit")) log.emit(news);
    // It has gone back to writing calls or is copying the sample, and the rest is not worth waiting for.
    if ((text.startsWith('{"name"') && !isAlone) || (text.includes(SAMPLE_START) && !showsSample)) return undefined;
    if (asking.isHasty && /^\s*[^\s`{]/.test(text)) return undefined;
    // Nor is what follows the code. A fence that is still growing may belong to the code.
    if (
      event.type === "delta" &&
      event.text.includes("\n") &&
      blockIn(text.slice(0, text.lastIndexOf("\n"))) !== undefined
    )
      break;
  }
  // Where no call is expected, JSON needs no block to be known for what it is.
  return blockIn(text) ?? (isAlone && isJsonObject(parseJson(text)) ? text.trim() : undefined);
}

/** The first code block. A Markdown file's own blocks come inside it, where a fence with a language opens one. */
function blockIn(text: string): string | undefined {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => FENCE.test(line));
  const [, outer] = FENCE.exec(lines[first] ?? "") ?? [];
  let depth = 1;
  for (let at = first + 1; outer && at < lines.length; at++) {
    const [, fence, language = ""] = FENCE.exec(lines[at] ?? "") ?? [];
    if (fence === outer) depth += language.trim() ? 1 : -1;
    if (depth === 0) return lines.slice(first + 1, at).join("\n");
  }
  return undefined;
}

function extended({ run: { model }, toolMode, request }: Asking, turns: Message[]): ModelRequest {
  const isDescribed = (toolMode === "auto" ? profileOf(model).toolMode : toolMode) === "constrained";
  const { system, messages, tools, cacheKey } = isDescribed ? describeTools(request, model) : request;
  const before = messages.length > 0 ? [...messages, assistant("Show me the code to change.")] : [];
  return { system, tools, cacheKey, messages: [...before, ...SAMPLE, ...turns] };
}
