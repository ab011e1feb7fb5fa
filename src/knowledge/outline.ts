/** A paragraph, list, table or piece of code; with a `level`, a heading. */
export interface Block {
  text: string;
  level?: number;
}

/** A document's structure, whatever its format. */
export interface Outline {
  title?: string;
  blocks: Block[];
}

export function textOutline(text: string): Outline {
  return { blocks: text.split(/\n[^\S\n]*\n/).map((paragraph) => ({ text: paragraph.trim() })) };
}
