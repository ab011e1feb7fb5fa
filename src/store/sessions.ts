import type { SelectQueryBuilder } from "kysely";
import { readEvents } from "./events.ts";
import { inSlices } from "./store.ts";
import { type EventRecord, type SessionRecord, sessionTable, type Tables } from "./tables.ts";
import { rowsIn, rowsPerRead, type ScopeView, withExpired } from "./view.ts";

async function readSessions(query: SelectQueryBuilder<Tables, "sessions", object>): Promise<SessionRecord[]> {
  return (await query.selectAll().execute()).map(sessionTable.decode);
}

export async function findSession(view: ScopeView, id: string): Promise<SessionRecord | undefined> {
  return (await readSessions(rowsIn(view, "sessions").where("id", "=", id)))[0];
}

export function sessionsByPk(view: ScopeView, pks: number[]): Promise<SessionRecord[]> {
  return inSlices(pks, (slice) => readSessions(rowsIn(view, "sessions").where("pk", "in", slice)));
}

/** In the order that they were made. */
export function sessionsAfter(view: ScopeView, pk: number, limit = rowsPerRead): Promise<SessionRecord[]> {
  return readSessions(rowsIn(view, "sessions").where("pk", ">", pk).orderBy("pk").limit(limit));
}

export function newestSessions(view: ScopeView, page: { ended?: boolean; beforePk?: number; limit: number }) {
  let query = rowsIn(view, "sessions");
  if (page.ended !== undefined) query = query.where("ended_at", page.ended ? "is not" : "is", null);
  if (page.beforePk !== undefined) query = query.where("pk", "<", page.beforePk);
  return readSessions(query.orderBy("pk", "desc").limit(page.limit));
}

/** The ended sessions of these events whose turns wait to be archived. */
export function sessionsAwaitingArchive(view: ScopeView, eventPks: number[]): Promise<SessionRecord[]> {
  const ids = rowsIn(view, "events").select("session").where("pk", "in", eventPks);
  return readSessions(rowsIn(view, "sessions").where("id", "in", ids).where("archive_due", "=", 1));
}

export async function insertSession({ db, scope }: ScopeView, session: Omit<SessionRecord, "pk" | "scopePk">) {
  const insert = db.insertInto("sessions").values(sessionTable.encode({ ...session, scopePk: scope.pk }));
  return sessionTable.decode(await insert.returningAll().executeTakeFirstOrThrow());
}

export async function saveSession({ db, scope }: ScopeView, pk: number, change: Partial<SessionRecord>) {
  const update = db.updateTable("sessions").set(sessionTable.encode(change)).where("scope_pk", "=", scope.pk);
  return sessionTable.decode(await update.where("pk", "=", pk).returningAll().executeTakeFirstOrThrow());
}

export async function deleteSession({ db, scope }: ScopeView, id: string): Promise<void> {
  await db.deleteFrom("sessions").where("scope_pk", "=", scope.pk).where("id", "=", id).execute();
}

const eventsIn = (view: ScopeView, session: string) => rowsIn(view, "events").where("session", "=", session);

export interface TurnQuery {
  /** Positions, themselves left out. */
  after?: number;
  before?: number;
  newestFirst?: boolean;
  limit?: number;
}

/** Part of a session's transcript, archived turns included. */
export function turnsOf(view: ScopeView, session: string, part: TurnQuery = {}): Promise<EventRecord[]> {
  let query = eventsIn(view, session).where("position", ">", part.after ?? -1);
  if (part.before !== undefined) query = query.where("position", "<", part.before);
  if (part.limit !== undefined) query = query.limit(part.limit);
  return readEvents(query.orderBy("position", part.newestFirst ? "desc" : "asc"));
}

export async function countTurns(view: ScopeView, session: string, before: number): Promise<number> {
  const query = eventsIn(view, session).select((eb) => eb.fn.countAll<number>().as("count"));
  return (await query.where("position", "<", before).executeTakeFirstOrThrow()).count;
}

/** In order of arrival, with those that were cleared from the transcript. */
export function sessionEvents(view: ScopeView, session: string): Promise<EventRecord[]> {
  return readEvents(eventsIn(view, session).orderBy("sequence"));
}

/** Above 0 only when an expired session of the same id has left turns that are not yet swept. */
export async function firstFreePosition(view: ScopeView, session: string): Promise<number> {
  const query = eventsIn(withExpired(view), session).select((eb) => eb.fn.max("position").as("last"));
  return ((await query.executeTakeFirstOrThrow()).last ?? -1) + 1;
}

export async function takenPositions(view: ScopeView, session: string, positions: number[]) {
  const query = eventsIn(withExpired(view), session).select("position");
  const rows = await inSlices(positions, (slice) => query.where("position", "in", slice).execute());
  return new Set(rows.map(({ position }) => position));
}
