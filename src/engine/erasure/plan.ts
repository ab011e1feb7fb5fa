import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { copiesOf, type EventKey } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { type RevisionKey, revisionsFrom, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow, ScopeRow } from "../../store/tables.ts";
import { hasContent } from "../memories/withdraw.ts";

/** What the caller asked to erase in one locked scope. */
export interface Selection {
  scope: ScopeRow;
  whole?: boolean;
  events?: EventKey[];
  memories?: MemoryRow[];
  revisions?: RevisionKey[];
  /** Erases what is not an event or a memory, such as a session's state. */
  alsoErase?(tx: Db): Promise<void>;
}

/** A selection with everything that was derived from it. */
export interface Plan extends Pick<Selection, "scope" | "whole" | "alsoErase"> {
  events: EventKey[];
  revisions: RevisionKey[];
  erased: MemoryRow[];
  refolded: MemoryRow[];
}

/** Follows derivation: into copies of events, in any scope, then into claims, then into claims made from those. */
export async function planErasure(tx: Db, selections: Selection[]): Promise<Plan[]> {
  const byScope = new Map(
    selections.map((selection) => [selection.scope.pk, { ...selection, events: [...(selection.events ?? [])] }]),
  );
  const seen = new Set(selections.flatMap((selection) => pksOf(selection.events ?? [])));
  for (let frontier = [...seen]; frontier.length > 0; ) {
    const copies = (await copiesOf(tx, frontier)).filter((copy) => !seen.has(copy.pk));
    for (const copy of copies) {
      const scope = byScope.get(copy.scope_pk)?.scope ?? (await lockScope(tx, { pk: copy.scope_pk }));
      if (!scope) continue;
      if (!byScope.has(scope.pk)) byScope.set(scope.pk, { scope, events: [] });
      byScope.get(scope.pk)?.events.push(copy);
      seen.add(copy.pk);
    }
    frontier = pksOf(copies);
  }
  const plans = [];
  for (const selection of byScope.values()) plans.push(await planScope(tx, selection));
  return plans;
}

async function planScope(
  tx: Db,
  { events = [], memories = [], revisions = [], ...selection }: Selection,
): Promise<Plan> {
  const doomed = new Map<number, RevisionKey>();
  let frontier = [
    ...revisions,
    ...(await revisionsOf(tx, pksOf(memories))),
    ...(await revisionsFrom(tx, "event_pk", pksOf(events))),
  ];
  while (frontier.length > 0) {
    for (const revision of frontier) doomed.set(revision.pk, revision);
    frontier = (await revisionsFrom(tx, "basis_pk", pksOf(frontier))).filter((revision) => !doomed.has(revision.pk));
  }
  const touched = await memoriesByPk(tx, unique([...doomed.values()].map((revision) => revision.memory_pk)));
  const surviving = groupBy(
    (await revisionsOf(tx, pksOf(touched))).filter((row) => !doomed.has(row.pk)),
    (row) => row.memory_pk,
  );
  const survives = (memory: MemoryRow) => hasContent(surviving.get(memory.pk) ?? []);
  return {
    ...selection,
    events,
    revisions: [...doomed.values()],
    erased: touched.filter((memory) => !survives(memory)),
    refolded: touched.filter(survives),
  };
}
