import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { writeAtomically } from "../workspace/files.js";
import { digest } from "./repositories.js";

const VERSION = 1;

const DoneRecord = v.object({
  version: v.literal(VERSION),
  /** Of what was asked, and of the results that it started from. When it differs, the task is another one. */
  fingerprint: v.string(),
  commit: v.string(),
  /** The task changed nothing, so `commit` is the one that it started from. */
  unchanged: v.optional(v.boolean()),
  text: v.string(),
  session: v.optional(v.string()),
  worker: v.optional(v.string()),
});

export type DoneRecord = Omit<v.InferOutput<typeof DoneRecord>, "version">;

export function recordFile(dataFolder: string, gitFolder: string, id: string): string {
  return join(dataFolder, "batches", digest(gitFolder), `${id}.json`);
}

/** A record that cannot be read counts as none: the task runs again, and its old branch is kept. */
export function readRecord(file: string): DoneRecord | undefined {
  if (!existsSync(file)) return undefined;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), DoneRecord), readFileSync(file, "utf8"));
  return parsed.success ? parsed.output : undefined;
}

export function writeRecord(file: string, record: DoneRecord): Promise<void> {
  return writeAtomically(file, Buffer.from(`${JSON.stringify({ version: VERSION, ...record })}\n`));
}
