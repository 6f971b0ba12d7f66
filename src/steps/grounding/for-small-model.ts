import type { Mention } from "../../tools/files/named-paths.js";
import { intentOf } from "../intent/intent.js";
import { type Attached, type AttachOptions, attachFiles, MOST_MENTIONS } from "./named-files.js";
import { filesAmong } from "./search.js";
import { failingTests, findSubject } from "./subject.js";

/** A small model guesses where a thing lives instead of searching for it, so it is shown more than is named. */
export async function attachSubject(
  request: string,
  mentions: Mention[],
  options: AttachOptions,
): Promise<Attached | undefined> {
  const intent = intentOf(request);
  const attach = (paths: string[]): Promise<Attached | undefined> =>
    attachFiles(
      paths.map((path) => ({ path })),
      options,
    );
  if (intent.blamesCode) {
    const named = await filesAmong(
      mentions.slice(0, MOST_MENTIONS).map(({ path }) => path),
      options,
    );
    return (await attach(await failingTests(named, options))) ?? attachFiles(mentions, options);
  }
  const attached = await attachFiles(mentions, options);
  if (attached) return attached;
  const { text, paths = [] } = (await findSubject(intent, options)) ?? {};
  return text ? { text, seen: {} } : attach(paths);
}
