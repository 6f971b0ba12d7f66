/** A quoted phrase, which may hold spaces, or a run of the characters that paths are made of. */
const QUOTED = /`([^`\n]{1,300})`|"([^"\n]{1,300})"|(?<!\w)'([^'\n]{1,300})'/g;
const WORD = /(?:\\ |[^\s"'`,;<>|=*“”‘’、。，：「」（）])+/g;
const LONGEST_PATH = 300;
/** The files that people name with no extension. Other plain words are too often just words. */
const BARE_NAME = /^(?:[A-Z][a-z]+file|[A-Z]{6,})$/;

export interface Mention {
  path: string;
  /** From `path:12`. */
  line?: number;
}

/** What in a request looks like a path, in order, whether or not there is such a file. */
export function mentionedPaths(request: string): Mention[] {
  const phrases = Array.from(request.matchAll(QUOTED), (match) => match[1] ?? match[2] ?? match[3] ?? "");
  const words = request.replaceAll("](", ",").match(WORD) ?? [];
  const mentions = new Map<string, Mention>();
  for (const word of [...phrases.filter((phrase) => phrase.includes(" ")), ...words]) {
    if (word.length > LONGEST_PATH || word.includes("://")) continue;
    const bare = word
      .replaceAll("\\ ", " ")
      .replace(/^.*\((?=[^)]*(?:\)[.:!?]*)?$)|^[[{]+(?=[^\]}]*[.:!?)\]}]*$)|[.:!?)\]}]+$/g, "");
    const [, at, path = "", line] = /^(@?)(.*?)(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?$/.exec(bare) ?? [];
    const looksLikePath = at || /[\\/]|\.\p{L}/u.test(path) || BARE_NAME.test(path);
    if (path && looksLikePath && !mentions.has(path))
      mentions.set(path, line ? { path, line: Number(line) } : { path });
  }
  return [...mentions.values()];
}
