import { IngatError } from "../../core/errors.ts";
import type { ExportRecord } from "../../engine/transfer/format.ts";
import type { Destination, ImportOptions, ImportReport, ImportSource } from "../../importers/reading/types.ts";
import { type Call, callsTo, type OptionsOf, type Transport } from "../transport.ts";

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
    isFollowed: (scope, id) => isFollowed(callsTo(transport, bank, scope), id),
    async findEntity(scope, name) {
      return (await callsTo(transport, bank, scope)("entities.get", { entity: name }).catch(ignoreNotFound))?.id;
    },
    async *readMemoryBank(remote, settings) {
      const { readMemoryBank } = await import("../../memory-bank/importer.ts");
      const { proxiedFetch } = await import("../../models/proxy.ts");
      yield* readMemoryBank(remote, {
        ...settings,
        fetch: (url, init = {}) => proxiedFetch(new URL(String(url)), init),
      });
    },
  };
  return runImport(destination, source, options);
}

async function isFollowed(call: Call, id: string): Promise<boolean> {
  const found = await call("events.get", { id }).catch(ignoreNotFound);
  if (!found) return false;
  const { time, session, archived, recordedAt } = found;
  const until = new Date(Date.parse(time) + 1);
  const { items } = await call("events.list", { since: time, until, session, archived, limit: 1000 });
  const newest = items.find((event) => event.recordedAt === recordedAt && event.session === session);
  return newest !== undefined && newest.id !== id;
}

function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof IngatError) || error.code !== "not_found") throw error;
}
