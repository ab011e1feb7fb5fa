import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { entityFields } from "../../core/slot.ts";
import { copiesOf, type EventKey } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { type RevisionKey, revisionsFrom, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow, ScopeRow } from "../../store/tables.ts";
import { entityRows } from "../entities/read.ts";
import { hasContent } from "../memories/withdraw.ts";
import type { ScopeWrite } from "../scopes.ts";

/** Takes something out of a row that stays, such as a key out of a session's state. */
export type Edit = (write: ScopeWrite) => Promise<unknown>;

/** What the caller asked to erase in one locked scope. */
export interface Selection {
  scope: ScopeRow;
  whole?: boolean;
  events?: EventKey[];
  memories?: MemoryRow[];
  revisions?: RevisionKey[];
  /** By id. Their events and summaries are selected apart. */
  sessions?: string[];
  /** Rows of the key-value store. */
  values?: number[];
  edits?: Edit[];
}

/** A selection with everything that was derived from it. */
export interface Plan extends Required<Selection> {
  erased: MemoryRow[];
  refolded: MemoryRow[];
}

export function isEmpty({ whole, events, revisions, sessions, values, edits }: Plan): boolean {
  return !whole && [events, revisions, sessions, values, edits].every((part) => part.length === 0);
}

/** Follows derivation: into copies of events, in any scope, then into claims, then into claims made from those. */
export async function planErasure(tx: Db, selections: Selection[]): Promise<Plan[]> {
  const byScope = new Map(
    selections.map((selection) => [selection.scope.pk, { ...selection, events: [...(selection.events ?? [])] }]),
  );
  const seen = new Set(selections.flatMap((selection) => pksOf(selection.events ?? [])));
  for (let frontier = [...seen]; frontier.length > 0; ) {
    const copies = (await copiesOf(tx, frontier)).filter((copy) => !seen.has(copy.pk));
    for (const copy of copies.sort((a, b) => a.scope_pk - b.scope_pk)) {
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

async function planScope(tx: Db, selection: Selection): Promise<Plan> {
  const { scope, whole = false, events = [], memories = [], sessions = [], values = [], edits = [] } = selection;
  const doomed = new Map<number, RevisionKey>();
  let frontier = [
    ...(selection.revisions ?? []),
    ...(await revisionsOf(tx, pksOf(memories))),
    ...(await revisionsFrom(tx, "event_pk", pksOf(events))),
  ];
  let fate: Pick<Plan, "erased" | "refolded"> = { erased: [], refolded: [] };
  while (frontier.length > 0) {
    for (const { pk, memory_pk } of frontier) doomed.set(pk, { pk, memory_pk });
    fate = await fateOf(tx, doomed);
    // Attributes that have lost their entity's last name could be neither reached nor erased.
    const nameless = fate.erased.flatMap(({ kind, subject, field }) =>
      kind === "entity" && field === entityFields.names && subject && subject !== selfEntity ? [subject] : [],
    );
    frontier = [
      ...(await revisionsFrom(tx, "basis_pk", pksOf(frontier))),
      ...(await revisionsOf(tx, pksOf(await entityRows(tx, scope.pk, nameless)))),
    ].filter((revision) => !doomed.has(revision.pk));
  }
  return { scope, whole, events, memories, sessions, values, edits, revisions: [...doomed.values()], ...fate };
}

async function fateOf(tx: Db, doomed: Map<number, RevisionKey>): Promise<Pick<Plan, "erased" | "refolded">> {
  const touched = await memoriesByPk(tx, unique([...doomed.values()].map((revision) => revision.memory_pk)));
  const surviving = groupBy(
    (await revisionsOf(tx, pksOf(touched))).filter((row) => !doomed.has(row.pk)),
    (row) => row.memory_pk,
  );
  const survives = (memory: MemoryRow) => hasContent(surviving.get(memory.pk) ?? []);
  return { erased: touched.filter((memory) => !survives(memory)), refolded: touched.filter(survives) };
}
