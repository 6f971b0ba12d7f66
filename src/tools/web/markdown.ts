import { NodeHtmlMarkdown } from "node-html-markdown";

const CLUTTER = ["head", "script", "style", "noscript", "template", "svg", "iframe", "nav"];

export function toMarkdown(html: string): string {
  return NodeHtmlMarkdown.translate(html.replace(/^\s*<!doctype[^>]*>/i, ""), { ignore: CLUTTER, bulletMarker: "-" });
}
