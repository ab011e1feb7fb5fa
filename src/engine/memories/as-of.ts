import { IngatError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { MemoryRow } from "../../store/tables.ts";
import type { Engine } from "../engine.ts";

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
