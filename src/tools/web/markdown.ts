import { runInNewContext } from "node:vm";
import { NodeHtmlMarkdown } from "node-html-markdown";

const CLUTTER = ["head", "script", "style", "noscript", "template", "svg", "iframe", "nav"];
const TIMEOUT_MS = 5000;

/** Markdown, or the bare text of a page that is too tangled to convert in time. */
export function toMarkdown(html: string, timeout = TIMEOUT_MS): string {
  const convert = (): string =>
    NodeHtmlMarkdown.translate(html.replace(/^\s*<!doctype[^>]*>/i, ""), { ignore: CLUTTER, bulletMarker: "-" });
  try {
    // Unclosed tags cost the parser minutes, and only a script's time limit can stop synchronous code.
    return runInNewContext("convert()", { convert }, { timeout });
  } catch {
    return html
      .replace(/<[^<>]*>/g, " ")
      .replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "))
      .trim();
  }
}
