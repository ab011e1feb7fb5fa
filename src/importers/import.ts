import { asIngatError } from "../core/errors.ts";
import { parse } from "../core/shapes.ts";
import { importFiles } from "./import-files.ts";
import { Dates } from "./reading/dates.ts";
import { refusal } from "./reading/fields.ts";
import { Reading } from "./reading/reading.ts";
import {
  type Destination,
  filesShape,
  type ImportOptions,
  type ImportReport,
  type ImportSource,
  importOptionsShape,
  type Row,
  type Settings,
} from "./reading/types.ts";
import { recognise } from "./recognise.ts";
import { sendPieces } from "./send.ts";

export async function runImport(
  destination: Destination,
  source: ImportSource,
  options: ImportOptions,
): Promise<ImportReport> {
  const settings = parse(importOptionsShape, options, "import");
  try {
    if (typeof source === "string") return await importFiles(destination, [source], settings);
    if (typeof source === "object" && source !== null) {
      if (Symbol.iterator in source || Symbol.asyncIterator in source)
        return await importValues(destination, source, settings);
      if ("files" in source) return await importFiles(destination, parse(filesShape, source, "import").files, settings);
      if ("memoryBank" in source)
        return await sendPieces(destination, destination.readMemoryBank(source, settings), settings);
    }
  } catch (error) {
    throw asIngatError(error);
  }
  throw refusal("import takes a path, { files }, an iterable of records, or { memoryBank, token }.");
}

async function importValues(
  destination: Destination,
  values: Iterable<unknown> | AsyncIterable<unknown>,
  settings: Settings,
): Promise<ImportReport> {
  const dates = new Dates(settings);
  const newReading = () => new Reading(settings, destination.exportVersion);
  // What can be read twice is first read to its end, so that whatever stops it does so before anything is stored.
  if (Array.isArray(values)) {
    await dates.survey(async () => {
      for await (const _ of recognise(numbered(values), "", dates, newReading()));
    });
  }
  const reading = newReading();
  const report = await sendPieces(destination, recognise(numbered(values), "", dates, reading), settings);
  return { ...report, notes: [...reading.summary(), ...report.notes] };
}

async function* numbered(values: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<Row> {
  let line = 0;
  for await (const value of values) yield { line: ++line, value };
}
