import type { ExportRecord } from "../../engine/transfer/format.ts";
import type { ImportOptions, ImportReport, ImportSource } from "../../importers/types.ts";
import { callsTo, type OptionsOf, type Transport } from "../transport.ts";

export type { ExportRecord, ImportOptions, ImportReport, ImportSource };
export type ExportOptions = OptionsOf<"export", "cursor">;

export async function* exportRecords(
  transport: Transport,
  bank: string,
  options: ExportOptions,
): AsyncGenerator<ExportRecord> {
  let cursor: string | undefined;
  do {
    const page = await callsTo(transport, bank)("export", { ...options, cursor });
    yield* page.items;
    cursor = page.next;
  } while (cursor);
}

export async function importRecords(
  transport: Transport,
  bank: string,
  source: ImportSource,
  options: ImportOptions,
): Promise<ImportReport> {
  const { runImport } = await import("../../importers/import.ts");
  return runImport({ transport, bank }, source, options);
}
