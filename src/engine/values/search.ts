import { z } from "zod";
import { type JsonObject, present } from "../../core/json.ts";
import { byPk, unique } from "../../core/lists.ts";
import { itemPksUnder, itemsByPk, itemsUnder, namespacesUnder } from "../../store/items.ts";
import type { ScopeView } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { redacted } from "../write/redaction.ts";
import { viewOf } from "../write/scope.ts";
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
  const view = await viewOf(ref);
  const count = offset + search.limit;
  const pks = await matchingPks(view, search.prefix, filter, query ? Number.POSITIVE_INFINITY : count);

  const scores = new Map<number, number>();
  if (query && pks.length > 0) {
    const text = await redacted(engine, query);
    const ranked = await engine.index.rank({
      scopes: [view.scope.pk],
      text,
      vector: await engine.index.embedQuery(text),
      filter: { kinds: ["item"], pks: new Set(pks) },
      count: Math.min(count, pks.length),
      cosineOnly: true,
    });
    for (const { pk, score } of ranked) scores.set(pk, score);
  }
  const page = unique([...scores.keys(), ...pks]).slice(offset, count);
  const rows = byPk(await itemsByPk(view, page));
  return page
    .flatMap((pk) => rows.get(pk) ?? [])
    .map((row) => ({ ...describeItem(row), ...present({ score: scores.get(row.pk) }) }));
}

async function matchingPks(
  view: ScopeView,
  prefix: string[],
  filter: JsonObject | undefined,
  enough: number,
): Promise<number[]> {
  if (!filter) return itemPksUnder(view, prefix);
  const pks = [];
  for await (const row of itemsUnder(view, prefix)) {
    if (passes(row.value, filter)) pks.push(row.pk);
    if (pks.length >= enough) break;
  }
  return pks;
}

export async function listNamespaces(ref: ScopeRef, prefix: string[]): Promise<string[][]> {
  return namespacesUnder(await viewOf(ref), prefix);
}
