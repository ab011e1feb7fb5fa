import { printable, showValue } from "./terminal-text.ts";

const gap = "  ";
const leastLastColumn = 24;
const graphemes = new Intl.Segmenter();
const wide = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff60]/u;

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return [...graphemes.segment(text)].reduce((width, { segment }) => width + (wide.test(segment) ? 2 : 1), 0);
}

function wrap(text: string, width: number): string[] {
  const lines = [""];
  for (const word of text.split(" ")) {
    const line = lines.pop();
    if (!line) lines.push(word);
    else if (widthOf(line) + 1 + widthOf(word) > width) lines.push(line, word);
    else lines.push(`${line} ${word}`);
  }
  return lines;
}

/**
 * Aligns rows under their keys, leaving out columns that are empty throughout. Given the terminal's width, it wraps
 * the last column. Otherwise each row is one line, for `grep`.
 */
export function formatTable(rows: Record<string, unknown>[], terminalWidth?: number): string {
  const names = Object.keys(rows[0] ?? {}).filter((name) => rows.some((row) => showValue(row[name]) !== ""));
  const cell = (value: unknown) => printable(showValue(value).replace(/\s+/g, " ").trim());
  const lines = [names.map((name) => name.toUpperCase()), ...rows.map((row) => names.map((name) => cell(row[name])))];
  const widths = names
    .slice(0, -1)
    .map((_, column) => lines.reduce((most, line) => Math.max(most, widthOf(line[column] ?? "")), 0));
  const indent = widths.reduce((sum, width) => sum + width + gap.length, 0);
  const room = (terminalWidth ?? 0) - indent;
  return lines
    .map((line) => {
      const start = widths.map((width, column) => {
        const text = line[column] ?? "";
        return text + " ".repeat(width - widthOf(text)) + gap;
      });
      const last = line.at(-1) ?? "";
      const end = room >= leastLastColumn ? wrap(last, room).join(`\n${" ".repeat(indent)}`) : last;
      return (start.join("") + end).trimEnd();
    })
    .join("\n");
}
