import { slices } from "../core/lists.ts";
import type { Rejection } from "../core/memory.ts";
import type { Scope } from "../core/scope.ts";
import { scopesOfPart } from "./jobs.ts";
import type { Db } from "./store.ts";
import { rejectionTable } from "./tables.ts";
import type { ScopeView } from "./view.ts";

const keptPerScope = 200;

export async function addRejections({ db, scope, now }: ScopeView, jobId: string, rejections: Rejection[]) {
  if (rejections.length === 0) return;
  const rows = rejections.map((detail) => rejectionTable.encode({ scopePk: scope.pk, jobId, detail, createdAt: now }));
  for (const slice of slices(rows)) await db.insertInto("rejections").values(slice).execute();
  const own = db.selectFrom("rejections").select("pk").where("scope_pk", "=", scope.pk);
  const newest = own.orderBy("pk", "desc").limit(keptPerScope);
  await db.deleteFrom("rejections").where("scope_pk", "=", scope.pk).where("pk", "not in", newest).execute();
  await db
    .insertInto("rejection_counts")
    .values({ bank: scope.bank, total: rows.length })
    .onConflict((conflict) =>
      conflict.column("bank").doUpdateSet((eb) => ({ total: eb("rejection_counts.total", "+", rows.length) })),
    )
    .execute();
}

/** Of all banks, including those that are no longer listed. */
export async function countRejections(db: Db): Promise<number> {
  const counts = await db.selectFrom("rejection_counts").select("total").execute();
  return counts.reduce((sum, { total }) => sum + total, 0);
}

export async function newestRejections(
  db: Db,
  bank: string,
  scopePk: number | undefined,
  limit = keptPerScope,
  containing?: Scope,
) {
  const rows = await db
    .selectFrom("rejections")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .select(["detail", "job_id", "rejections.created_at", "scopes.key"])
    .where((eb) => eb.and({ bank, scope_pk: scopePk }))
    .$if(containing !== undefined, (all) => all.where("scope_pk", "in", scopesOfPart(db, { containing })))
    .orderBy("rejections.pk", "desc")
    .limit(limit)
    .execute();
  return rows.map(rejectionTable.decode);
}

export async function deleteRejections({ db, scope }: ScopeView): Promise<void> {
  await db.deleteFrom("rejections").where("scope_pk", "=", scope.pk).execute();
}
