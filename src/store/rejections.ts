import { slices } from "../core/lists.ts";
import type { Rejection } from "../core/memory.ts";
import type { Db } from "./store.ts";

const keptPerScope = 200;

export async function addRejections(
  tx: Db,
  scopePk: number,
  jobId: string,
  rejections: Rejection[],
  now: number,
): Promise<void> {
  if (rejections.length === 0) return;
  for (const slice of slices(rejections)) {
    const rows = slice.map((rejection) => ({
      scope_pk: scopePk,
      job_id: jobId,
      detail: JSON.stringify(rejection),
      created_at: now,
    }));
    await tx.insertInto("rejections").values(rows).execute();
  }
  const newest = tx
    .selectFrom("rejections")
    .select("pk")
    .where("scope_pk", "=", scopePk)
    .orderBy("pk", "desc")
    .limit(keptPerScope);
  await tx.deleteFrom("rejections").where("scope_pk", "=", scopePk).where("pk", "not in", newest).execute();
}

export function newestRejections(db: Db, bank: string, scopePk: number | undefined, limit: number) {
  return db
    .selectFrom("rejections")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .select(["detail", "job_id", "rejections.created_at", "scopes.key"])
    .where((eb) => eb.and({ bank, scope_pk: scopePk }))
    .orderBy("rejections.pk", "desc")
    .limit(limit)
    .execute();
}

export async function deleteRejections(tx: Db, scopePk: number): Promise<void> {
  await tx.deleteFrom("rejections").where("scope_pk", "=", scopePk).execute();
}

export async function rejectionsOfJobs(db: Db, scopePk: number, jobIds: string[]): Promise<Rejection[]> {
  const rows = await db
    .selectFrom("rejections")
    .select(["job_id", "detail"])
    .where("scope_pk", "=", scopePk)
    .orderBy("pk")
    .execute();
  return rows.filter((row) => jobIds.includes(row.job_id)).map((row) => JSON.parse(row.detail));
}
