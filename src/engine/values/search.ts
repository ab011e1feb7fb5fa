import { z } from "zod";
import { type JsonObject, present } from "../../core/json.ts";
import { unique } from "../../core/lists.ts";
import type { Db } from "../../store/store.ts";
import { type Branch, itemPksUnder, itemsByPk, itemsUnder, namespacesUnder } from "../../store/values/items.ts";
import type { ScopeRef } from "../engine.ts";
import { redacted } from "../redaction.ts";
import { existingScope } from "../scopes.ts";
import { passes } from "./filter.ts";
import { describeItem, itemResult } from "./items.ts";

export const foundItemResult = itemResult.extend({
  /** Its cosine with the query or, with no embedder, its keyword score. Absent when the query could not rank it. */
  score: z.number().optional(),
});
export type FoundItem = z.infer<typeof foundItemResult>;

export interface ItemSearch {
  prefix: string[];
  filter?: JsonObject;
  query?: string;
  limit: number;
  offset: number;
}

/** What the query ranks comes first, best first. The rest follows by namespace, then oldest first. */
export async function searchItems(ref: ScopeRef, search: ItemSearch): Promise<FoundItem[]> {
  const { engine } = ref;
  const { filter, query, offset } = search;
  const branch = await branchOf(ref, search.prefix);
  if (!branch) return [];
  const count = offset + search.limit;
  const pks = await matchingPks(engine.store.db, branch, filter, query ? Number.POSITIVE_INFINITY : count);

  const scores = new Map<number, number>();
  if (query && pks.length > 0) {
    const text = await redacted(engine, query);
    const ranked = await engine.index.rank({
      scopes: [branch.scopePk],
      text,
      vector: await engine.index.embedQuery(text),
      filter: { kinds: ["item"], pks: new Set(pks) },
      count: Math.min(count, pks.length),
      cosineOnly: true,
    });
    for (const { pk, score } of ranked) scores.set(pk, score);
  }
  const page = unique([...scores.keys(), ...pks]).slice(offset, count);
  const rows = new Map((await itemsByPk(engine.store.db, page)).map((row) => [row.pk, row]));
  return page
    .flatMap((pk) => rows.get(pk) ?? [])
    .map((row) => ({ ...describeItem(row), ...present({ score: scores.get(row.pk) }) }));
}

async function matchingPks(db: Db, branch: Branch, filter: JsonObject | undefined, enough: number): Promise<number[]> {
  if (!filter) return itemPksUnder(db, branch);
  const pks = [];
  for await (const row of itemsUnder(db, branch)) {
    if (passes(JSON.parse(row.value), filter)) pks.push(row.pk);
    if (pks.length >= enough) break;
  }
  return pks;
}

export async function listNamespaces(ref: ScopeRef, prefix: string[]): Promise<string[][]> {
  const branch = await branchOf(ref, prefix);
  return branch ? namespacesUnder(ref.engine.store.db, branch) : [];
}

async function branchOf(ref: ScopeRef, prefix: string[]): Promise<Branch | undefined> {
  const scope = await existingScope(ref);
  return scope && { scopePk: scope.pk, prefix, now: ref.engine.clock.now() };
}
