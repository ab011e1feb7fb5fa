import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { asIngatError, IngatError } from "../core/errors.ts";
import { parse } from "../core/shapes.ts";
import { readCsv } from "./csv.ts";
import { Dates } from "./dates.ts";
import { openText, type TextFile } from "./decode.ts";
import { refusal } from "./fields.ts";
import { readJson } from "./json.ts";
import { recognise } from "./recognise.ts";
import { sendPieces } from "./send.ts";
import {
  type Destination,
  type ImportOptions,
  type ImportReport,
  type ImportSource,
  importOptionsShape,
  type Row,
  type Settings,
} from "./types.ts";

/** Enough of a file to tell its format. */
const headLength = 1_000_000;

export async function runImport(
  destination: Destination,
  source: ImportSource,
  options: ImportOptions,
): Promise<ImportReport> {
  const settings = parse(importOptionsShape, options, "import");
  try {
    if (typeof source === "string") return await importFile(destination, source, settings);
    if (typeof source === "object" && source !== null) {
      if (Symbol.iterator in source || Symbol.asyncIterator in source)
        return await importRows(destination, () => numbered(source), settings, Array.isArray(source));
      if ("memoryBank" in source) {
        return await sendPieces(destination, destination.readMemoryBank(source, settings), settings);
      }
    }
  } catch (error) {
    throw asIngatError(error);
  }
  throw refusal("import takes a file's path, an iterable of records, or { memoryBank, token }.");
}

/** What can be read twice is first read to its end, so that whatever stops an import does so before anything is stored. */
async function importRows(
  destination: Destination,
  read: (task: string) => AsyncIterable<Row>,
  settings: Settings,
  repeatable: boolean,
): Promise<ImportReport> {
  const dates = new Dates(settings.dateOrder);
  if (repeatable) {
    await dates.survey(async () => {
      for await (const _ of recognise(read("Checking"), settings, dates, destination));
    });
  }
  return sendPieces(destination, recognise(read("Importing"), settings, dates, destination), settings);
}

async function* numbered(values: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<Row> {
  let line = 0;
  for await (const value of values) yield { line: ++line, value };
}

async function importFile(destination: Destination, path: string, settings: Settings): Promise<ImportReport> {
  const { size: total } = await stat(path).catch((error) => {
    if (error.code === "ENOENT") throw new IngatError("not_found", `There is no ${path}.`);
    throw asIngatError(error, "invalid_input", `${path} cannot be read: `);
  });
  const file = await openText(() => createReadStream(path), settings.encoding);
  const head = await headOf(file);
  if (head.trim() === "") throw refusal("The file is empty.");
  const { readAs = /^\s*(\{|\[\s*([[\]{"\d]|$))/.test(head) ? "json" : "csv" } = settings;
  function read(task: string): AsyncIterable<Row> {
    let done = 0;
    const text = file.read((count) => {
      done += count;
      settings.onProgress?.({ task, done, total, unit: "bytes" });
    });
    return readAs === "json" ? readJson(head, text) : readCsv(head, text, readAs === "csv");
  }
  return {
    ...(await importRows(destination, read, settings, true)),
    encoding: file.encoding,
    notes: file.guess ? [file.guess] : [],
  };
}

async function headOf(file: TextFile): Promise<string> {
  let head = "";
  for await (const text of file.read()) {
    head += text;
    if (head.length >= headLength) break;
  }
  return head;
}
