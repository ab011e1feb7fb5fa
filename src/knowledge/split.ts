import { IngatError, messageOf } from "../core/errors.ts";
import { storable } from "../core/text.ts";
import { type Chunk, chunkBlocks } from "./chunk.ts";
import type { DocumentFormat } from "./document.ts";
import { type Outline, textOutline } from "./outline.ts";

const readers: Record<DocumentFormat, () => Promise<(text: string) => Outline>> = {
  text: async () => textOutline,
  markdown: async () => (await import("./markdown.ts")).markdownOutline,
  html: async () => (await import("./html.ts")).htmlOutline,
};
const longestTitle = 200;

export async function splitDocument(document: {
  id: string;
  text: string;
  format: DocumentFormat;
}): Promise<{ title: string | undefined; chunks: Chunk[] }> {
  const { id, text, format } = document;
  const read = await readers[format]();
  let outline: Outline;
  try {
    outline = read(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));
  } catch (cause) {
    const message = `The document "${id}" cannot be read as ${format} (${messageOf(cause)}). Add it as text.`;
    throw new IngatError("invalid_input", message, { cause });
  }
  const chunks = chunkBlocks(outline.blocks);
  if (chunks.length === 0) throw new IngatError("invalid_input", `The document "${id}" has no text to show.`);
  return { title: outline.title && storable(outline.title.slice(0, longestTitle)), chunks };
}

/** What is indexed and embedded. A passage alone often never names what it is about. */
export function indexedText(title: string | null, { heading, text }: Chunk): string {
  return [title && heading.startsWith(title) ? "" : title, heading, text].filter(Boolean).join("\n");
}
