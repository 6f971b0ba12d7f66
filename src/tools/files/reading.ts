import { extname } from "node:path";
import { count } from "../../core/text.js";
import { failure, type ToolContext, type ToolResult } from "../../core/tool.js";
import type { ReadInput } from "../read.js";
import { fingerprint, linesSeen, partFingerprint } from "./fingerprint.js";
import { CHUNK_BYTES, readLines } from "./lines.js";

export interface ReadContext extends Pick<ToolContext, "workspace" | "signal" | "outputLimit" | "seen"> {
  /** Leaves out the line numbers. */
  bare?: boolean;
}

/** Starts the footer of a file that is shown only in part. */
export const MORE_LINES = "[… more lines";
const LONGEST_LINE_BYTES = 2000;
const FOOTER_ROOM = 120;
const SNIFFED_BYTES = 8000;
/** Its Base64 form stays under 5 MB, the lowest limit among the hosted APIs. */
const LARGEST_IMAGE_BYTES = 3_750_000;

const IMAGE_TYPES: Readonly<Record<string, RegExp>> = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

export async function readPath(input: ReadInput, context: ReadContext): Promise<ToolResult> {
  const { workspace } = context;
  const { path } = input;
  const info = await workspace.stat(path);
  if (!info) throw await (await import("./missing.js")).missing(workspace, path);
  if (info.kind === "folder") return listFolder(input, context);
  if (info.kind === "other") return failure(`${path} is a pipe, socket or device, not a file.`);

  const head = await workspace.read(path, { start: 0, length: CHUNK_BYTES });
  const signature = String.fromCharCode(...head.subarray(0, 12));
  const mediaType = Object.keys(IMAGE_TYPES).find((type) => IMAGE_TYPES[type]?.test(signature));
  if (mediaType && info.size <= LARGEST_IMAGE_BYTES) {
    const data = Buffer.from(await workspace.read(path)).toString("base64");
    return { content: `${path} is an image.`, images: [{ mediaType, data }] };
  }
  if (mediaType) return failure(`${path} is an image of ${info.size} bytes; the limit is ${LARGEST_IMAGE_BYTES}.`);
  if (head.subarray(0, SNIFFED_BYTES).includes(0) || extname(path).toLowerCase() === ".pdf") {
    return failure(`${path} is a binary file of ${count(info.size, "byte")}, not UTF-8 text.`);
  }
  return readText(input, head, context);
}

async function readText(input: ReadInput, head: Uint8Array, context: ReadContext): Promise<ToolResult> {
  const { workspace, signal } = context;
  const { from, most } = range(input);
  let room = context.outputLimit - FOOTER_ROOM;
  // A line that is asked for alone may take all the room.
  const longestBytes = Math.max(1, Math.min(room - 60, most === 1 ? room : LONGEST_LINE_BYTES));
  const lines = readLines(workspace, input.path, { head, from, longestBytes, signal });
  const shown: string[] = [];
  let next = await lines.next();
  for (; !next.done && shown.length < most; next = await lines.next()) {
    const { number, text, isCut } = next.value;
    const line = `${context.bare ? "" : `${number}: `}${isCut ? `${text.replace(/\ufffd$/, "")}[… line cut]` : text}`;
    room -= line.length + 1;
    if (room < 0 && shown.length > 0) break;
    shown.push(line);
  }
  if (next.done && next.value > 0 && shown.length === 0) {
    return failure(`${input.path} has only ${count(next.value, "line")}.`);
  }

  const last = from + shown.length - 1;
  if (!next.done) shown.push(`${MORE_LINES}: read on with offset=${last + 1}]`);
  const content = shown.length > 0 ? shown.join("\n") : "(empty file)";
  if (head.length === CHUNK_BYTES) return { content };

  const absolute = workspace.resolve(input.path);
  const whole = fingerprint(head);
  const known = linesSeen(context.seen(absolute), whole);
  if (from > known + 1 || last < known) return { content };
  return { content, seen: { [absolute]: next.done ? whole : partFingerprint(whole, last) } };
}

async function listFolder(input: ReadInput, { workspace, outputLimit }: ReadContext): Promise<ToolResult> {
  const { from, most } = range(input);
  const names = (await workspace.list(input.path)).slice(from - 1);
  let room = outputLimit - FOOTER_ROOM;
  const shown: string[] = [];
  for (const name of names) {
    room -= name.length + 1;
    if (room < 0 || shown.length === most) break;
    shown.push(name);
  }
  const left = names.length - shown.length;
  if (left > 0) shown.push(`[… ${left} more: read on with offset=${from + shown.length}]`);
  return { content: shown.join("\n") || (from > 1 ? "(no more entries)" : "(empty folder)") };
}

/** Models write 0 or -1 to mean "from the top" and "all of it". */
function range({ offset = 1, limit = 0 }: ReadInput): { from: number; most: number } {
  return { from: Math.max(1, offset), most: limit > 0 ? limit : Number.POSITIVE_INFINITY };
}
