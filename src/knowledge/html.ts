import { Parser } from "htmlparser2";
import type { Block, Outline } from "./outline.ts";

const tags = (names: string) => new Set(names.split(" "));
const unseen = tags("script style template noscript svg nav iframe select");
const blockTags = tags(
  "address article aside blockquote body caption details div dl fieldset figcaption figure footer form header hr main ol p pre section summary table ul h1 h2 h3 h4 h5 h6",
);
const lineStarts = new Map(
  Object.entries({ br: "\n", li: "\n- ", tr: "\n", dt: "\n", dd: "\n", td: " | ", th: " | ", sup: "^" }),
);

const invisible = /display\s*:\s*none|visibility\s*:\s*hidden/i;

/** The parser slows with the square of the depth. */
const deepest = 2000;

/** What a reader would see. Scripts, styles, menus and hidden parts are left out. */
export function htmlOutline(html: string): Outline {
  const blocks: Block[] = [];
  const open: { hides: boolean; keepsSpaces: boolean; inCell: boolean; level: number | undefined }[] = [];
  let title = "";
  let inTitle = false;
  let text = "";
  /** The cells of the row being read. */
  let cells: string[] = [];

  /** A paragraph in a cell must not part the cell from its row. */
  function crossBlock(name: string): void {
    if (open.at(-1)?.inCell && (name === "p" || name === "div")) text += " ";
    else if (blockTags.has(name)) endBlock();
  }

  function endBlock(): void {
    const { keepsSpaces, level } = open.at(-1) ?? {};
    const lines = text.split("\n").map((line) => line.replace(/\s+/g, " ").trim());
    const tidy = lines.filter((line) => line !== "" && line !== "-").join(level ? " " : "\n");
    if (tidy) blocks.push({ text: keepsSpaces ? text.trim() : tidy, level });
    text = "";
  }

  new Parser({
    onopentag(name, attributes) {
      if (open.length > deepest) throw new Error(`it nests more than ${deepest} elements deep`);
      const outer = open.at(-1);
      const hides =
        outer?.hides === true || unseen.has(name) || "hidden" in attributes || invisible.test(attributes.style ?? "");
      const isCell = name === "td" || name === "th";
      if (!hides) {
        crossBlock(name);
        if (isCell) cells.push(name);
        text += lineStarts.get(name) ?? (name === "img" && attributes.alt ? ` ${attributes.alt} ` : "");
        inTitle = name === "title";
      }
      const level = /^h[1-6]$/.test(name) ? Number(name[1]) : outer?.level;
      open.push({
        hides,
        keepsSpaces: outer?.keepsSpaces === true || name === "pre",
        inCell: isCell || outer?.inCell === true,
        level,
      });
    },
    ontext(piece) {
      const { hides, keepsSpaces } = open.at(-1) ?? {};
      if (inTitle) title += piece;
      else if (!hides) text += keepsSpaces ? piece : piece.replaceAll("\n", " ");
    },
    onclosetag(name) {
      if (!open.at(-1)?.hides) crossBlock(name);
      if (name === "tr") {
        // Marked as in Markdown, so that each passage of a long table can repeat it.
        if (cells.length > 0 && cells.every((cell) => cell === "th")) text += "\n| ---";
        cells = [];
      }
      inTitle = false;
      open.pop();
    },
  }).end(html);
  endBlock();
  return { title: title.replace(/\s+/g, " ").trim() || undefined, blocks };
}
