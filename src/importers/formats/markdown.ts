import { Lexer, type Token, type Tokens } from "marked";
import { parseTime } from "../../core/time.ts";
import { refusal } from "../reading/fields.ts";
import type { ImportedMemory } from "../reading/types.ts";

const frontMatter = /^\s*---\n[\w-]+:[\s\S]*?\n---(?:\n|$)/;
/** The lexer reads the text again for each level. */
const tooDeep = /^(?: {0,3}(?:>|(?:[-*+]|\d{1,9}[.)]) )){100}|^ {400,}[-*+\d]/m;
const dayIn = (text: string) => /^\W*(\d{4}-\d\d-\d\d)\b/.exec(text)?.slice(1).find(parseTime);

/** A comment above a table or JSON opens like a heading too, so a heading needs a list or another heading after it. */
export const opensAsMarkdown = (head: string) =>
  frontMatter.test(head) ||
  /^\s*([-*+]|\d\.) \S/.test(head) ||
  (/^\s*#{1,6} \S/.test(head) && /\n *(#{2,6}|[-*+]|\d\.) \S/.test(head));

/**
 * A fact for each list item, paragraph and table row. Alone, "Peanuts" says nothing, so it is led by the headings and
 * items above it. A heading or a file that is named for a day dates what it holds.
 */
export function markdownFacts(markdown: string, fileName = ""): { line: number; memory: ImportedMemory }[] {
  if (tooDeep.test(markdown)) throw refusal("The file nests quotes or lists 100 deep.");
  const body = markdown.replace(frontMatter, (matter) => matter.replace(/[^\n]/g, ""));
  const tokens = new Lexer().lex(body);
  const titles = tokens.filter((token) => token.type === "heading" && token.depth === 1);
  const facts = [];
  let headings: { depth: number; text: string }[] = [];
  let line = 1;
  for (const block of withIntroductions(tokens)) {
    if (block.type === "heading") {
      // "Memory" and the like name the file, where "Allergies" or "Ana" says what its lines are about.
      const namesFile = titles.length === 1 && block === titles[0] && /memor(y|ies)|notes|\.md\b/i.test(block.text);
      headings = [
        ...headings.filter(({ depth }) => depth < block.depth),
        { depth: block.depth, text: namesFile ? "" : plain(block.text) },
      ];
    }
    const above = headings.map(({ text }) => text).filter(Boolean);
    const time = above.map(dayIn).findLast(Boolean) ?? dayIn(fileName);
    const lead = above.filter((text) => text !== dayIn(text)).join(" > ");
    for (const text of statementsOf(block)) facts.push({ line, memory: { value: under(lead, text), time } });
    line += block.raw.split("\n").length - 1;
  }
  return facts;
}

/** A line that ends in a colon stays with the code or the list that it introduces. */
function withIntroductions(tokens: Token[]): Token[] {
  const joined: Token[] = [];
  for (const token of tokens) {
    const at = joined.findLastIndex(({ type }) => type !== "space");
    const before = joined[at];
    const introduces =
      before?.type === "paragraph" && (token.type === "code" || (token.type === "list" && /:\W*$/.test(before.text)));
    if (!introduces) joined.push(token);
    else {
      const raw = [...joined.splice(at), token].map((each) => each.raw).join("");
      joined.push({ type: "list_item", raw, tokens: [before, token] });
    }
  }
  return joined;
}

function statementsOf(token: Token): string[] {
  switch (token.type) {
    case "paragraph":
    case "text":
      return [plain(token.text)].filter(Boolean);
    case "code":
      return [token.raw.trim()];
    case "html":
      return [token.raw.replace(/<!--[\s\S]*?(-->|$)/g, "").trim()].filter(Boolean);
    case "blockquote":
      return (token.tokens ?? []).flatMap(statementsOf);
    case "list":
      return (token.items as Token[]).flatMap(statementsOf);
    case "list_item": {
      const parts = token.tokens ?? [];
      const box = token.task ? (token.checked ? "[x] " : "[ ] ") : "";
      const own = box + parts.flatMap((part) => (part.type === "list" ? [] : statementsOf(part))).join("\n");
      const nested = parts.flatMap((part) => (part.type === "list" ? statementsOf(part) : []));
      return nested.length > 0 ? nested.map((text) => under(own, text)) : [own].filter(Boolean);
    }
    case "table": {
      const { header, rows } = token as Tokens.Table;
      const cells = (row: Tokens.TableCell[]) =>
        row.flatMap(({ text }, i) => (text ? under(plain(header[i]?.text ?? ""), plain(text)) : []));
      return rows.map((row) => cells(row).join("; ")).filter(Boolean);
    }
    default:
      return [];
  }
}

const under = (lead: string, text: string) => (lead ? `${lead.replace(/[:.]$/, "")}: ${text}` : text);

/** Without bold marks and the breaks of wrapped lines. Code and links stay as written. */
const plain = (text: string) =>
  text
    .replace(/(`[^`]*`)|\*\*|<!--.*?-->/g, "$1")
    .replace(/[^\S\n]*\n\s*/g, " ")
    .trim();
