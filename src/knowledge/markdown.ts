import { Lexer, parseInline, type Token } from "marked";
import { htmlOutline } from "./html.ts";
import type { Block, Outline } from "./outline.ts";

const frontMatter = /^---\n([\w-]+:[\s\S]*?)\n---(?:\n|$)/;
const longestHeading = 500;
/** The lexer reads the text again for each level. */
const tooDeep = /^(?: {0,3}(?:>|(?:[-*+]|\d{1,9}[.)]) )){100}/m;

/** Blocks keep their Markdown, which a model reads well. Headings lose theirs, since they are cited. */
export function markdownOutline(markdown: string): Outline {
  if (tooDeep.test(markdown)) throw new Error("it nests quotes or lists 100 deep");
  const [matter = "", fields = ""] = frontMatter.exec(markdown) ?? [];
  const title = /^title:(.*)$/m.exec(fields)?.[1]?.trim();
  return {
    title: title?.replace(/^(["'])(.*)\1$/, "$2") || undefined,
    blocks: new Lexer().blockTokens(markdown.slice(matter.length)).flatMap(blocksOf),
  };
}

function blocksOf(token: Token): Block[] {
  if (token.type === "space" || token.type === "hr") return [];
  if (token.type === "html") return htmlOutline(token.raw).blocks;
  if (token.type !== "heading" || token.text.length > longestHeading) return [{ text: token.raw.trim() }];
  return htmlOutline(`<h${token.depth}>${parseInline(token.text, { async: false })}`).blocks;
}
