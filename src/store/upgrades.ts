import { pksOf } from "../core/lists.ts";
import { clockTolerance } from "../core/time.ts";
import { readEvents } from "./events.ts";
import { memoriesByPk } from "./memories.ts";
import type { Db } from "./store.ts";
import type { EventRecord, MemoryRecord } from "./tables.ts";
import { rowsIn, type ScopeView } from "./view.ts";

/** Scopes that format 1 wrote, and that the engine has yet to bring up to date. */
export async function scopesToUpgrade(db: Db): Promise<number[]> {
  return pksOf(await db.selectFrom("pending_upgrades").select("scope_pk as pk").execute());
}

/** False when another process has done it. */
export async function takeUpgrade({ db, scope }: ScopeView): Promise<boolean> {
  return (
    (await db.deleteFrom("pending_upgrades").where("scope_pk", "=", scope.pk).executeTakeFirst()).numDeletedRows > 0
  );
}

export function eventsAheadOfArrival(view: ScopeView): Promise<EventRecord[]> {
  return readEvents(rowsIn(view, "events").where("time", ">", (eb) => eb("recorded_at", "+", clockTolerance)));
}

export async function memoriesAheadOfArrival(view: ScopeView): Promise<MemoryRecord[]> {
  const claims = view.db.selectFrom("revisions").select("memory_pk as pk").distinct();
  const own = claims.where("memory_pk", "in", rowsIn(view, "memories").select("pk"));
  return memoriesByPk(
    view,
    pksOf(await own.where("said_at", ">", (eb) => eb("created_at", "+", clockTolerance)).execute()),
  );
}
