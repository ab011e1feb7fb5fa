import type { Db } from "./store.ts";

/** Reserves `count` positions in a session, which is made or reopened as needed. Returns the first. */
export async function reservePositions(
  tx: Db,
  scopePk: number,
  id: string,
  count: number,
  now: number,
): Promise<number> {
  const { next_position } = await tx
    .insertInto("sessions")
    .values({
      scope_pk: scopePk,
      id,
      state: "{}",
      metadata: "{}",
      annotations: "{}",
      next_position: count,
      created_at: now,
      updated_at: now,
    })
    .onConflict((conflict) =>
      conflict.columns(["scope_pk", "id"]).doUpdateSet((eb) => ({
        next_position: eb("sessions.next_position", "+", count),
        updated_at: now,
        ended_at: null,
      })),
    )
    .returning("next_position")
    .executeTakeFirstOrThrow();
  return next_position - count;
}

export async function deleteSession(tx: Db, scopePk: number, id: string): Promise<void> {
  await tx.deleteFrom("sessions").where("scope_pk", "=", scopePk).where("id", "=", id).execute();
}
