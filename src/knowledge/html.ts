import { Parser } from "htmlparser2";
import type { Block, Outline } from "./outline.ts";

const tags = (names: string) => new Set(names.split(" "));
const unseen = tags("script style template noscript svg nav iframe select");
const blockTags = tags(
  "address article aside blockquote body caption details div dl fieldset figcaption figure footer form header hr main ol p pre section summary table ul h1 h2 h3 h4 h5 h6",
);
const lineStarts = new Map(
  Object.entries({ br: "\n", li: "\n- ", tr: "\n", dt: "\n", dd: "\n", td: " | ", th: " | " }),
);

/** The parser slows with the square of the depth. */
const deepest = 2000;

/** What a reader would see. Scripts, styles, menus and hidden parts are left out. */
export function htmlOutline(html: string): Outline {
  const blocks: Block[] = [];
  const open: { hides: boolean; keepsSpaces: boolean; level: number | undefined }[] = [];
  let title = "";
  let inTitle = false;
  let text = "";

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
      const hides = outer?.hides === true || unseen.has(name) || "hidden" in attributes;
      if (!hides) {
        if (blockTags.has(name)) endBlock();
        text += lineStarts.get(name) ?? (name === "img" && attributes.alt ? ` ${attributes.alt} ` : "");
        inTitle = name === "title";
      }
      const level = /^h[1-6]$/.test(name) ? Number(name[1]) : outer?.level;
      open.push({ hides, keepsSpaces: outer?.keepsSpaces === true || name === "pre", level });
    },
    ontext(piece) {
      const { hides, keepsSpaces } = open.at(-1) ?? {};
      if (inTitle) title += piece;
      else if (!hides) text += keepsSpaces ? piece : piece.replaceAll("\n", " ");
    },
    onclosetag(name) {
      if (blockTags.has(name) && !open.at(-1)?.hides) endBlock();
      inTitle = false;
      open.pop();
    },
  }).end(html);
  endBlock();
  return { title: title.replace(/\s+/g, " ").trim() || undefined, blocks };
}
