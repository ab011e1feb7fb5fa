import { pipeline, Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { aliases, ownerKeys, plainName, refusal, UnknownFormat } from "./reading/fields.ts";
import type { Row } from "./reading/types.ts";

const delimiters = [",", ";", "\t", "|"];
const textNames = new Set<string>([...aliases.text, ...aliases.memory]);
const knownNames = new Set<string>([...Object.values(aliases).flat(), ...ownerKeys.map(plainName)]);
const linesSearched = 50;
const lenient = { record_delimiter: "\n", relax_column_count: true, relax_quotes: true, ltrim: true };
/** How databases and data frames write an empty cell. But Nan is a name, and NA is Namibia. */
const nothing = /^(null|\\N|none|nan|nat|n\/a|na|-)$/i;
/** The columns in which those words could mean nothing else. */
const typedNames = new Set<string>(
  (["role", "type", "time", "updated", "expires", "topics", "metadata", "payload"] as const).flatMap(
    (field) => aliases[field],
  ),
);

interface Header {
  line: number;
  delimiter: string;
  names: string[];
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parseAll(line, { ...lenient, delimiter })[0] ?? [];
  } catch {
    return [];
  }
}

/** The line that names the most columns we know, a text column among them. Titles and notes may stand above it. */
function findHeader(head: string): Header {
  let best: (Header & { known: number }) | undefined;
  for (const [index, line] of head.split("\n", linesSearched).entries()) {
    // JSON's keys would pass for a header.
    if (!best && /^\s*(\[\s*$|\[?\s*\{\s*("|$))/.test(line))
      throw refusal(
        `JSON starts on line ${index + 1}. Remove what stands before it, such as a comment or a code fence.`,
      );
    for (const delimiter of delimiters) {
      const names = cellsOf(line, delimiter).map((name) => name.trim());
      const plain = names.map(plainName);
      const known = new Set(plain.filter((name) => knownNames.has(name))).size;
      if (plain.some((name) => textNames.has(name)) && known > (best?.known ?? 0))
        best = { line: index + 1, delimiter, names, known };
    }
  }
  if (!best) {
    const opening = JSON.stringify(head.trim().split("\n", 1)[0]?.slice(0, 80));
    throw new UnknownFormat(
      `The file opens with ${opening}, and has no column named content, text, message or memory.`,
    );
  }
  const { names, line } = best;
  const twice = names.find((name, i) => name && names.findIndex((other) => plainName(other) === plainName(name)) < i);
  if (twice) throw refusal(`Line ${line}: the header has the column "${twice}" twice.`);
  return best;
}

/** A heading such as "# Memory" would pass for the header of one column, so this asks for more. */
export function isTable(head: string): boolean {
  try {
    const { names, line } = findHeader(head);
    const known = names.filter((name) => knownNames.has(plainName(name)));
    return names[0] !== "" && (known.length > 1 || (line === 1 && !/^\W/.test(names[0] ?? "")));
  } catch {
    return false;
  }
}

/** Drops the lines above the header, where a stray quotation mark must not open a cell. */
async function* after(line: number, text: AsyncIterable<string>): AsyncGenerator<string> {
  let left = line;
  for await (let chunk of text) {
    for (; left > 0 && chunk.includes("\n"); left--) chunk = chunk.slice(chunk.indexOf("\n") + 1);
    if (left === 0) yield chunk;
  }
}

const unquotedAdvice = "If the file's quotation marks are only text, pass --read-as unquoted.";

/** Many programs write tabs with no quoting, and then a stray mark would put others' rows in one person's cell. */
function swallowsRows({ names, delimiter }: Header, cells: string[]): boolean {
  const lines = cells.join(delimiter).split("\n");
  const isRow = (line: string) => line.split(delimiter).length === names.length && !line.startsWith(delimiter);
  return delimiter === "\t" && names.length > 1 && lines.length > 1 && lines.filter(Boolean).every(isRow);
}

export async function* readCsv(head: string, text: AsyncIterable<string>, quoted: boolean): AsyncGenerator<Row> {
  const header = findHeader(head);
  let next = header.line + 1;
  const parser = parse({
    ...lenient,
    delimiter: header.delimiter,
    quote: quoted && '"',
    max_record_size: 16_000_000,
    on_record(cells: string[], { lines }) {
      const line = next;
      next = header.line + lines + 1;
      return { line, cells } as never;
    },
  });
  try {
    for await (const { line, cells } of pipeline(Readable.from(after(header.line, text)), parser, () => {})) {
      if (swallowsRows(header, cells))
        throw refusal(`Line ${line}: a quotation mark opens a cell that holds whole rows. ${unquotedAdvice}`);
      const row = rowOf(header, cells, line);
      if (row) yield row;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const unclosed = error.code === "CSV_QUOTE_NOT_CLOSED" || error.code === "CSV_MAX_RECORD_SIZE";
    const cause = unclosed ? `a quotation mark opens a cell, and none closes it. ${unquotedAdvice}` : error.message;
    throw refusal(`Line ${next}: ${cause}`);
  }
}

/** Undefined for a blank row, or the header again. */
function rowOf({ names, delimiter }: Header, given: string[], line: number): Row | undefined {
  const cells = given.map((cell) => cell.trim());
  const isHeader = names.length > 1 && names.every((name, i) => name === cells[i]);
  if (isHeader || cells.every((cell) => cell === "")) return undefined;
  if (cells.slice(names.length).some(Boolean)) {
    const advice = `Put a cell that holds ${JSON.stringify(delimiter)} in quotation marks.`;
    return { line, problem: `The row has ${cells.length} cells, and the header ${names.length}. ${advice}` };
  }
  const filled = names.flatMap((name, i) => {
    const cell = cells[i] ?? "";
    const empty = cell === "" || (nothing.test(cell) && typedNames.has(plainName(name)));
    return empty ? [] : [[name || `column ${i + 1}`, cell]];
  });
  return { line, value: Object.fromEntries(filled) };
}
