import type { Insertable, Updateable } from "kysely";
import { unexpired } from "./conditions.ts";
import type { Db } from "./store.ts";
import type { EventRow, SessionRow, Tables } from "./tables.ts";

export type SessionChange = Updateable<Tables["sessions"]>;

export function findSession(db: Db, scopePk: number, id: string): Promise<SessionRow | undefined> {
  return db.selectFrom("sessions").selectAll().where("scope_pk", "=", scopePk).where("id", "=", id).executeTakeFirst();
}

export function insertSession(tx: Db, session: Insertable<Tables["sessions"]>): Promise<SessionRow> {
  return tx.insertInto("sessions").values(session).returningAll().executeTakeFirstOrThrow();
}

export function saveSession(tx: Db, pk: number, change: SessionChange): Promise<SessionRow> {
  return tx.updateTable("sessions").set(change).where("pk", "=", pk).returningAll().executeTakeFirstOrThrow();
}

export async function deleteSession(tx: Db, scopePk: number, id: string): Promise<void> {
  await tx.deleteFrom("sessions").where("scope_pk", "=", scopePk).where("id", "=", id).execute();
}

/** Expired ones too. */
export function allSessions(db: Db, scopePk: number): Promise<SessionRow[]> {
  return db.selectFrom("sessions").selectAll().where("scope_pk", "=", scopePk).orderBy("pk").execute();
}

export function newestSessions(
  db: Db,
  scopePk: number,
  now: number,
  { ended, beforePk, limit }: { ended?: boolean; beforePk?: number; limit: number },
): Promise<SessionRow[]> {
  let query = db.selectFrom("sessions").selectAll().where("scope_pk", "=", scopePk).where(unexpired(now));
  if (ended !== undefined) query = query.where("ended_at", ended ? "is not" : "is", null);
  if (beforePk !== undefined) query = query.where("pk", "<", beforePk);
  return query.orderBy("pk", "desc").limit(limit).execute();
}

function eventsIn(db: Db, scopePk: number, session: string) {
  return db.selectFrom("events").where("scope_pk", "=", scopePk).where("session", "=", session);
}

function turnsIn(db: Db, scopePk: number, session: string, now: number) {
  return eventsIn(db, scopePk, session).where("position", "is not", null).where(unexpired(now));
}

export interface TurnQuery {
  /** Positions, themselves left out. */
  after?: number;
  before?: number;
  newestFirst?: boolean;
  limit?: number;
}

/** Part of a session's transcript, archived turns included. */
export function turnsOf(db: Db, scopePk: number, session: string, now: number, part: TurnQuery): Promise<EventRow[]> {
  let query = turnsIn(db, scopePk, session, now).selectAll();
  if (part.after !== undefined) query = query.where("position", ">", part.after);
  if (part.before !== undefined) query = query.where("position", "<", part.before);
  if (part.limit !== undefined) query = query.limit(part.limit);
  return query.orderBy("position", part.newestFirst ? "desc" : "asc").execute();
}

export async function countTurns(db: Db, scopePk: number, session: string, now: number, before: number) {
  const { count } = await turnsIn(db, scopePk, session, now)
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("position", "<", before)
    .executeTakeFirstOrThrow();
  return count;
}

/** In order of arrival, with those that were cleared from the transcript, and those due to be swept. */
export function sessionEvents(db: Db, scopePk: number, session: string): Promise<EventRow[]> {
  return eventsIn(db, scopePk, session).selectAll().where("state", "!=", "expired").orderBy("sequence").execute();
}

/** Above 0 only when an expired session of the same id has left turns that are not yet swept. */
export async function firstFreePosition(db: Db, scopePk: number, session: string): Promise<number> {
  const { last } = await eventsIn(db, scopePk, session)
    .select((eb) => eb.fn.max("position").as("last"))
    .executeTakeFirstOrThrow();
  return (last ?? -1) + 1;
}
