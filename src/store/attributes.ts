import { pksOf } from "../core/lists.ts";
import { inSlices } from "./store.ts";
import { revisionTable } from "./tables.ts";
import { type ScopeView, unexpired } from "./view.ts";

// An attribute is a view of the facts that state it: their claims are among the sources of its own.

function links({ db, scope }: ScopeView) {
  return (
    db
      .selectFrom("sources")
      .innerJoin("revisions as basis", "basis.pk", "sources.basis_pk")
      .innerJoin("memories as fact", "fact.pk", "basis.memory_pk")
      // Adding 0 keeps the planner from walking the whole scope by its index.
      .where((eb) => eb(eb("fact.scope_pk", "+", 0), "=", scope.pk))
  );
}

/** The attributes' claims that are views of these facts. */
export function attributeClaimsOf(view: ScopeView, factPks: number[]) {
  const claims = links(view)
    .innerJoin("revisions as claim", "claim.pk", "sources.revision_pk")
    .select(["claim.pk", "claim.memory_pk as memoryPk", "claim.fragment", "fact.pk as factPk"])
    .where("claim.of_fact", "=", 1);
  return inSlices(factPks, async (slice) =>
    (await claims.where("fact.pk", "in", slice).execute()).map(revisionTable.decode),
  );
}

/** For each of these claims, the facts that still state it. */
export function factsBehind(view: ScopeView, revisionPks: number[]) {
  const facts = links(view)
    .select(["sources.revision_pk as revisionPk", "fact.pk", "fact.expires_at as expiresAt"])
    .where("basis.standing", "=", 1)
    .where(unexpired(view.now, "fact.expires_at"));
  return inSlices(revisionPks, (slice) => facts.where("sources.revision_pk", "in", slice).execute());
}

/** The claims that state a fact in words that this claim quotes too. */
export async function factClaimsSharingQuotes({ db, scope }: ScopeView, revisionPk: number): Promise<number[]> {
  const claims = await db
    .selectFrom("sources as own")
    .innerJoin("sources as other", "other.event_pk", "own.event_pk")
    .innerJoin("revisions", "revisions.pk", "other.revision_pk")
    .innerJoin("memories", "memories.pk", "revisions.memory_pk")
    .select("revisions.pk")
    .distinct()
    .where("own.revision_pk", "=", revisionPk)
    .whereRef("own.quote_start", "<", "other.quote_end")
    .whereRef("other.quote_start", "<", "own.quote_end")
    .where((eb) => eb.and({ scope_pk: scope.pk, kind: "fact", op: "set" }))
    .execute();
  return pksOf(claims);
}
