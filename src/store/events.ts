import { type SelectQueryBuilder, sql } from "kysely";
import type { EventType } from "../core/event.ts";
import { pksOf, unique } from "../core/lists.ts";
import { type Db, inSlices } from "./store.ts";
import { type EventRecord, eventTable, type Tables } from "./tables.ts";
import { rowsIn, rowsPerRead, type ScopeView } from "./view.ts";

export type NewEventRecord = Omit<EventRecord, "pk">;
export type EventKey = Pick<EventRecord, "pk" | "scopePk" | "id">;

export async function readEvents(query: SelectQueryBuilder<Tables, "events", object>): Promise<EventRecord[]> {
  return (await query.selectAll().execute()).map(eventTable.decode);
}

export function insertEvents({ db }: ScopeView, events: NewEventRecord[]): Promise<EventRecord[]> {
  const insert = async (slice: NewEventRecord[]) => {
    // Every row of a statement needs the same columns.
    const rows = slice.map((event) => ({ ...noPayload, ...eventTable.encode(event) }));
    const keys = await db.insertInto("events").values(rows).returning(["pk", "id"]).execute();
    const pks = new Map(keys.map(({ id, pk }) => [id, pk]));
    return slice.map((event) => ({ ...event, pk: pks.get(event.id) ?? 0 }));
  };
  return inSlices(events, insert, 100);
}

const noPayload: object = { payload: null };

/** A `payload` that is given as undefined is removed. */
export async function updateEvents({ db, scope }: ScopeView, pks: number[], change: Partial<EventRecord>) {
  const row = { ...("payload" in change && noPayload), ...eventTable.encode(change) };
  const update = db.updateTable("events").set(row).where("scope_pk", "=", scope.pk).returningAll();
  return (await inSlices(pks, (slice) => update.where("pk", "in", slice).execute())).map(eventTable.decode);
}

export function eventsById(view: ScopeView, ids: string[]): Promise<EventRecord[]> {
  return inSlices(ids, (slice) => readEvents(rowsIn(view, "events").where("id", "in", slice)));
}

export function eventsByPk(view: ScopeView, pks: number[]): Promise<EventRecord[]> {
  return inSlices(unique(pks), (slice) => readEvents(rowsIn(view, "events").where("pk", "in", slice)));
}

export interface EventQuery {
  state: "active" | "archived";
  types?: EventType[];
  session?: string;
  since?: number;
  until?: number;
  /** Only events said before this one. */
  before?: Pick<EventRecord, "time" | "sequence">;
  limit: number;
}

/** Newest first; of equal times, the last to arrive first. */
export function newestEvents(view: ScopeView, filter: EventQuery): Promise<EventRecord[]> {
  const { state, types, session, since, until, before, limit } = filter;
  let query = rowsIn(view, "events").where((eb) => eb.and({ state, session }));
  if (types) query = query.where("type", "in", types);
  if (since !== undefined) query = query.where("time", ">=", since);
  if (until !== undefined) query = query.where("time", "<=", until);
  if (before) query = query.where(sql<boolean>`("time", "sequence") < (${before.time}, ${before.sequence})`);
  return readEvents(query.orderBy("time", "desc").orderBy("sequence", "desc").limit(limit));
}

/** The next events in the order that they were stored. */
export function eventsAfter(view: ScopeView, pk: number): Promise<EventRecord[]> {
  return readEvents(rowsIn(view, "events").where("pk", ">", pk).orderBy("pk").limit(rowsPerRead));
}

export async function* eventPages(view: ScopeView): AsyncGenerator<EventRecord[]> {
  for (let page = await eventsAfter(view, 0); page.length > 0; page = await eventsAfter(view, page.at(-1)?.pk ?? 0)) {
    yield page;
  }
}

const keyColumns = ["pk", "scope_pk as scopePk", "id"] as const;

export function eventKeys(
  view: ScopeView,
  match: Partial<Pick<EventQuery, "session" | "state">> = {},
): Promise<EventKey[]> {
  return rowsIn(view, "events")
    .select(keyColumns)
    .where((eb) => eb.and(match))
    .execute();
}

/** The events that copy these, in any scope. */
export function copiesOf(db: Db, pks: number[]): Promise<EventKey[]> {
  return inSlices(pks, (slice) => db.selectFrom("events").select(keyColumns).where("origin_pk", "in", slice).execute());
}

/** The scopes of a bank that hold these events. */
export async function scopePksOfEvents(db: Db, bank: string, pks: number[]): Promise<number[]> {
  const scopes = db.selectFrom("events").innerJoin("scopes", "scopes.pk", "scope_pk").select("scopes.pk");
  const read = (slice: number[]) => scopes.where("bank", "=", bank).where("events.pk", "in", slice).execute();
  return unique(pksOf(await inSlices(pks, read)));
}

/** The scope's next copied events, each with its origin. */
export function copiesAfter({ db, scope }: ScopeView, afterPk: number) {
  return db
    .selectFrom("events as copy")
    .innerJoin("events as origin", "origin.pk", "copy.origin_pk")
    .innerJoin("scopes", "scopes.pk", "origin.scope_pk")
    .select(["copy.pk", "copy.id", "origin.id as origin", "scopes.key"])
    .where("copy.scope_pk", "=", scope.pk)
    .where("copy.pk", ">", afterPk)
    .orderBy("copy.pk")
    .limit(rowsPerRead)
    .execute();
}
