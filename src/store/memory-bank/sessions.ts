import type { Scope } from "../../core/scope.ts";
import type { Db } from "../store.ts";
import { type EventRecord, eventTable, type SessionRecord, sessionTable } from "../tables.ts";
import { rowsIn, type ScopeView, unexpired } from "../view.ts";
import { type Stretch, scopesWith, stretchOf } from "./listing.ts";

/** With its scope's key, and the id that it has claimed in the bank, if any. */
export type ScopedSession = SessionRecord & { key: string; claimed: string | null };

/** The bank's sessions whose scope names a user. */
function userSessions(db: Db, bank: string, containing: Scope[]) {
  const query = db
    .selectFrom("sessions")
    .innerJoin("scopes", "scopes.pk", "sessions.scope_pk")
    .leftJoin("memory_bank_session_ids as claim", "claim.session_pk", "sessions.pk")
    .selectAll("sessions")
    .select(["scopes.key", "claim.id as claimed"])
    .where("scopes.bank", "=", bank)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("scope_pairs")
          .select("pair")
          .whereRef("scope_pairs.scope_pk", "=", "scopes.pk")
          .where("pair", ">", '["user_id",')
          .where("pair", "<", '["user_id"-'),
      ),
    );
  return containing.length > 0 ? query.where("sessions.scope_pk", "in", scopesWith(db, bank, containing)) : query;
}

/** Up to two, the one that has claimed the id first: enough to tell whether the id is ambiguous. */
export function sessionsNamed(
  db: Db,
  bank: string,
  containing: Scope[],
  name: { id: string } | { pk: number },
  now: number,
): Promise<ScopedSession[]> {
  return userSessions(db, bank, containing)
    .where((eb) => ("id" in name ? eb("sessions.id", "=", name.id) : eb("sessions.pk", "=", name.pk)))
    .where(unexpired(now))
    .orderBy((eb) => eb("claim.id", "is", null))
    .limit(2)
    .execute()
    .then((rows) => rows.map(sessionTable.decode));
}

export function userSessionsOfBank(
  db: Db,
  bank: string,
  containing: Scope[],
  now: number,
  stretch: Stretch<"createdAt" | "updatedAt">,
): Promise<ScopedSession[]> {
  return stretchOf(userSessions(db, bank, containing).where(unexpired(now)), "sessions", stretch).then((rows) =>
    rows.map(sessionTable.decode),
  );
}

/** False when another session holds the id. One that has expired gives it up. */
export async function claimSessionId(tx: Db, bank: string, session: SessionRecord, now: number): Promise<boolean> {
  const expired = tx.selectFrom("sessions").select("pk").where("id", "=", session.id).where("expires_at", "<=", now);
  await tx.deleteFrom("memory_bank_session_ids").where("bank", "=", bank).where("session_pk", "in", expired).execute();
  const claim = await tx
    .insertInto("memory_bank_session_ids")
    .values({ bank, id: session.id, session_pk: session.pk })
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .executeTakeFirst();
  return claim !== undefined;
}

export async function eventsOfSession(view: ScopeView, id: string, stretch: Stretch<"time">): Promise<EventRecord[]> {
  const turns = rowsIn(view, "events").selectAll().where("session", "=", id).where("position", "is not", null);
  return (await stretchOf(turns, "events", stretch)).map(eventTable.decode);
}
