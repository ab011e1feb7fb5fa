import { pauseIfBusy } from "../../core/pause.ts";
import { withoutRecalled } from "../../core/recalled.ts";
import { type Entry, encodeRecord } from "../../recall/record.ts";
import { writeEntries } from "../../store/search/entries.ts";
import type { Db } from "../../store/store.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";
import type { Source } from "./search-index.ts";

export function eventEntry(row: EventRow): Entry {
  const text = row.state === "expired" ? "" : withoutRecalled(row.text);
  return {
    kind: "event",
    pk: row.pk,
    text: row.speaker && text.trim() ? `${row.speaker}: ${text}` : text,
    time: row.time,
    utcOffset: row.utc_offset,
    expiresAt: row.expires_at,
    archived: row.state === "archived",
    metadata: JSON.parse(row.metadata),
    type: row.type,
    role: row.role,
    speaker: row.speaker,
    session: row.session,
    position: row.position,
  };
}

export function memoryEntry(row: MemoryRow): Entry {
  return {
    kind: row.kind,
    pk: row.pk,
    text: row.value === null ? "" : row.text,
    time: row.said_at,
    utcOffset: 0,
    expiresAt: row.expires_at,
    archived: row.archived === 1,
    metadata: JSON.parse(row.metadata),
    session: row.kind === "summary" ? row.subject : null,
    weight: row.kind === "procedure" ? trackRecord(row) : 1,
  };
}

export function outcomesOf({ annotations }: Pick<MemoryRow, "annotations">): { successes: number; failures: number } {
  const { successes = 0, failures = 0 } = JSON.parse(annotations);
  return { successes, failures };
}

/** From 0.5 for one that always fails to 1.5 for one that always works; an untried one has 1. */
function trackRecord(procedure: MemoryRow): number {
  const { successes, failures } = outcomesOf(procedure);
  return 0.5 + (successes + 1) / (successes + failures + 2);
}

export async function putEntries(tx: Db, scopePk: number, source: Source, entries: Entry[]): Promise<void> {
  const written = [];
  const gone = [];
  for (const entry of entries) {
    await pauseIfBusy();
    const { pk, text, archived = false } = entry;
    if (text.trim()) written.push({ sourcePk: pk, text, archived, record: encodeRecord(entry) });
    else gone.push(pk);
  }
  await writeEntries(tx, scopePk, source, written, gone);
}
