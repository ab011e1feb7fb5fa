/** The tag around a context. Whatever is inside one was recalled, and is never learned again. */
export const contextTag = "ingat-context";

/** Where a text holds recalled blocks. A block that was cut short runs to the end. */
export function recalledSpans(text: string): { start: number; end: number }[] {
  const closing = `</${contextTag}>`;
  const spans = [];
  for (let start = text.indexOf(`<${contextTag}`); start !== -1; ) {
    const close = text.indexOf(closing, start);
    const end = close === -1 ? text.length : close + closing.length;
    spans.push({ start, end });
    start = text.indexOf(`<${contextTag}`, end);
  }
  return spans;
}

export function withoutRecalled(text: string): string {
  return recalledSpans(text).reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);
}
