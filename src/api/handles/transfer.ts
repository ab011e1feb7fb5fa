import type { ExportRecord } from "../../engine/transfer/format.ts";
import type { Destination, ImportOptions, ImportReport, ImportSource } from "../../importers/types.ts";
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
  const [{ runImport }, { exportVersion }] = await Promise.all([
    import("../../importers/import.ts"),
    import("../../engine/transfer/format.ts"),
  ]);
  const signal = options?.signal;
  const destination: Destination = {
    exportVersion,
    addEvents: (scope, events, how) => callsTo(transport, bank, scope)("import.events", { events, ...how, signal }),
    addRecords: (records, how) => callsTo(transport, bank)("import", { records, ...how, signal }),
    async *readMemoryBank(remote, settings) {
      yield* (await import("../../memory-bank/importer.ts")).readMemoryBank(remote, settings);
    },
  };
  return runImport(destination, source, options);
}
