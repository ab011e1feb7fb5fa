import { type Insertable, sql } from "kysely";
import type { EventType } from "../core/event.ts";
import { slices } from "../core/lists.ts";
import { unexpired } from "./conditions.ts";
import { type Db, inSlices } from "./store.ts";
import type { EventRow, Tables } from "./tables.ts";

export type NewEventRow = Insertable<Tables["events"]>;

export async function insertEvents(tx: Db, events: NewEventRow[]): Promise<EventRow[]> {
  const rows: EventRow[] = [];
  for (const slice of slices(events, 100)) {
    const keys = await tx.insertInto("events").values(slice).returning(["pk", "id"]).execute();
    const pks = new Map(keys.map(({ id, pk }) => [id, pk]));
    rows.push(...slice.map((event) => ({ ...event, pk: pks.get(event.id) }) as EventRow));
  }
  return rows;
}

export function eventsById(db: Db, scopePk: number, ids: string[]): Promise<EventRow[]> {
  return inSlices(ids, (slice) =>
    db.selectFrom("events").selectAll().where("scope_pk", "=", scopePk).where("id", "in", slice).execute(),
  );
}

export function eventsByPk(db: Db, pks: number[]): Promise<EventRow[]> {
  return inSlices(pks, (slice) => db.selectFrom("events").selectAll().where("pk", "in", slice).execute());
}

export interface EventQuery {
  state: "active" | "archived";
  types?: EventType[];
  session?: string;
  since?: number;
  until?: number;
  /** Only events said before this one. */
  before?: Pick<EventRow, "time" | "sequence">;
  limit: number;
}

/** Newest first; of equal times, the last to arrive first. */
export function newestEvents(db: Db, scopePk: number, now: number, filter: EventQuery): Promise<EventRow[]> {
  let query = db
    .selectFrom("events")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("state", "=", filter.state)
    .where(unexpired(now));
  if (filter.types) query = query.where("type", "in", filter.types);
  if (filter.session !== undefined) query = query.where("session", "=", filter.session);
  if (filter.since !== undefined) query = query.where("time", ">=", filter.since);
  if (filter.until !== undefined) query = query.where("time", "<=", filter.until);
  if (filter.before)
    query = query.where(sql<boolean>`("time", "sequence") < (${filter.before.time}, ${filter.before.sequence})`);
  return query.orderBy("time", "desc").orderBy("sequence", "desc").limit(filter.limit).execute();
}

/** The turns of a session just before a position, nearest first. */
export function turnsBefore(
  db: Db,
  scopePk: number,
  session: string,
  position: number,
  limit: number,
): Promise<EventRow[]> {
  return db
    .selectFrom("events")
    .selectAll()
    .where("scope_pk", "=", scopePk)
    .where("session", "=", session)
    .where("position", "<", position)
    .orderBy("position", "desc")
    .limit(limit)
    .execute();
}

/** Every event of a scope, whatever its state, a page at a time. */
export async function* eventPages(db: Db, scopePk: number): AsyncGenerator<EventRow[]> {
  for (let after = 0; ; ) {
    const page = await db
      .selectFrom("events")
      .selectAll()
      .where("scope_pk", "=", scopePk)
      .where("pk", ">", after)
      .orderBy("pk")
      .limit(500)
      .execute();
    const last = page.at(-1);
    if (!last) return;
    yield page;
    after = last.pk;
  }
}

export type EventKey = Pick<EventRow, "pk" | "scope_pk" | "id">;

export function eventKeys(db: Db, scopePk: number, session?: string): Promise<EventKey[]> {
  const query = db.selectFrom("events").select(["pk", "scope_pk", "id"]).where("scope_pk", "=", scopePk);
  return (session === undefined ? query : query.where("session", "=", session)).execute();
}

export function copiesOf(db: Db, pks: number[]): Promise<EventKey[]> {
  return inSlices(pks, (slice) =>
    db.selectFrom("events").select(["pk", "scope_pk", "id"]).where("origin_pk", "in", slice).execute(),
  );
}

export async function deleteEvents(tx: Db, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) await tx.deleteFrom("events").where("pk", "in", slice).execute();
}
