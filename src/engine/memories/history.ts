import { IngatError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import type { Revision } from "../../core/memory.ts";
import { formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { MemoryRow } from "../../store/tables.ts";
import type { Engine } from "../engine.ts";
import { describeRevisions } from "./describe.ts";

/** Newest first, by when each was said. */
export async function historyOf({ store, clock }: Engine, memory: MemoryRow, limit?: number): Promise<Revision[]> {
  const now = clock.now();
  if (hasExpired(memory, now)) return [];
  const rows = (await revisionsOf(store.db, [memory.pk])).filter((row) => !hasExpired(row, now));
  return describeRevisions(store.db, memory, rows.reverse().slice(0, limit), now);
}

/** The value once everything said up to `time` is folded. */
export async function valueAsOf({ store, clock }: Engine, memory: MemoryRow, time: number): Promise<Json | undefined> {
  const said =
    time >= memory.said_at ? memory : (await revisionsOf(store.db, [memory.pk])).findLast((row) => row.said_at <= time);
  if (said !== memory && (time < (memory.history_from ?? time) || (said && hasExpired(said, clock.now())))) {
    throw new IngatError(
      "history_expired",
      `The history of ${memory.field ?? `memory ${memory.id}`} at ${formatTime(time)} has expired.`,
    );
  }
  return said?.value ? JSON.parse(said.value) : undefined;
}
