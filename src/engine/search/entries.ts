import { isFix } from "../../core/fixes.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { beforeCues } from "../../recall/passages.ts";
import { shownText } from "../../recall/query.ts";
import { type Entry, encodeRecord } from "../../recall/record.ts";
import { writeEntries } from "../../store/search/entries.ts";
import type { Db } from "../../store/store.ts";
import type { EventRecord, MemoryRecord } from "../../store/tables.ts";
import type { Source } from "../search-index.ts";

/** Where a clock was far ahead, one of an event's two times is that clock's, and the earlier is the real one. */
export const timeOf = ({ time, statedTime }: Pick<EventRecord, "time" | "statedTime">) =>
  Math.min(time, statedTime ?? time);

export function eventEntry(row: EventRecord): Entry {
  const text = row.state === "expired" ? "" : shownText(row.text);
  return {
    kind: "event",
    pk: row.pk,
    text: row.speaker && text.trim() ? `${row.speaker}: ${text}` : text,
    time: timeOf(row),
    utcOffset: row.utcOffset,
    expiresAt: row.expiresAt,
    archived: row.state === "archived",
    metadata: row.metadata,
    type: row.type,
    role: row.role,
    speaker: row.speaker,
    session: row.session,
    position: row.position,
  };
}

export function memoryEntry(row: MemoryRecord): Entry {
  const cues = row.cues.length > 0 ? beforeCues + row.cues.join(", ") : "";
  return {
    kind: row.kind,
    pk: row.pk,
    text: row.value === null || isFix(row) ? "" : row.text + cues,
    time: row.saidAt,
    utcOffset: 0,
    expiresAt: row.expiresAt,
    archived: row.archived,
    metadata: row.metadata,
    session: row.kind === "summary" ? row.subject : null,
    weight: row.kind === "procedure" ? trackRecord(row) : 1,
  };
}

export function outcomesOf({ annotations }: Pick<MemoryRecord, "annotations">): {
  successes: number;
  failures: number;
} {
  const { successes = 0, failures = 0 } = annotations;
  return { successes: Number(successes), failures: Number(failures) };
}

/** From 0.5 for one that always fails to 1.5 for one that always works; an untried one has 1. */
function trackRecord(procedure: MemoryRecord): number {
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
