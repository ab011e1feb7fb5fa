import type { SelectQueryBuilder } from "kysely";
import type { TokenUsage } from "../core/contracts.ts";
import { type QueuePart, scopesOfPart } from "./jobs.ts";
import type { Db } from "./store.ts";
import type { Tables } from "./tables.ts";

/** Counts one call of a model for its bank, and for its scope unless that has been erased meanwhile. */
export async function addUsage(
  tx: Db,
  scope: { pk: number; bank: string },
  model: string,
  { inputTokens, outputTokens }: TokenUsage,
): Promise<void> {
  const add = (table: "usage" | "scope_usage", owner: { bank: string } | { scope_pk: number }) =>
    tx
      .insertInto(table)
      .values({ ...owner, model, calls: 1, input_tokens: inputTokens, output_tokens: outputTokens })
      .onConflict((conflict) =>
        conflict.columns(["bank" in owner ? "bank" : "scope_pk", "model"]).doUpdateSet((eb) => ({
          calls: eb(`${table}.calls`, "+", 1),
          input_tokens: eb(`${table}.input_tokens`, "+", inputTokens),
          output_tokens: eb(`${table}.output_tokens`, "+", outputTokens),
        })),
      )
      .execute();
  const owners = await tx
    .selectFrom("banks")
    .leftJoin("scopes", (join) => join.onRef("scopes.bank", "=", "banks.name").on("scopes.pk", "=", scope.pk))
    .select("scopes.pk")
    .where("banks.name", "=", scope.bank)
    .executeTakeFirst();
  if (owners?.pk) await add("scope_usage", { scope_pk: scope.pk });
  if (owners) await add("usage", { bank: scope.bank });
}

/** By model. The figures of whole banks include scopes that have been erased. */
export function usageOf(db: Db, part: QueuePart) {
  const ofScopes = part.scopePk !== undefined || part.containing !== undefined;
  const figures = ["model", "calls", "input_tokens", "output_tokens"] as const;
  const rows: SelectQueryBuilder<Tables, "usage" | "scope_usage", Omit<Tables["usage"], "bank">> = ofScopes
    ? db.selectFrom("scope_usage").select(figures).where("scope_pk", "in", scopesOfPart(db, part))
    : db
        .selectFrom("usage")
        .select(figures)
        .$if(part.banks !== undefined, (all) => all.where("bank", "in", part.banks ?? []));
  return db
    .selectFrom(rows.as("rows"))
    .select(({ fn }) => [
      "model",
      fn.sum<number>("calls").as("calls"),
      fn.sum<number>("input_tokens").as("inputTokens"),
      fn.sum<number>("output_tokens").as("outputTokens"),
    ])
    .groupBy("model")
    .orderBy("model")
    .execute();
}
