import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { copiesOf, type EventKey } from "../../store/events.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { type RevisionKey, revisionsByPk, revisionsFrom, revisionsOf } from "../../store/revisions.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRecord, ScopeRecord } from "../../store/tables.ts";
import { type ScopeView, withExpired } from "../../store/view.ts";
import { entityMemories } from "../kinds/entity.ts";
import { hasContent, isNames } from "../write/fold.ts";
import type { ScopeWrite } from "../write/scope.ts";

/** Takes something out of a row that stays, such as a key out of a session's state. */
export type Edit = (write: ScopeWrite) => Promise<unknown>;

/** What the caller asked to erase in one locked scope. */
export interface Selection {
  scope: ScopeRecord;
  whole?: boolean;
  /** The events are taken back as if never said, so a request to forget among them goes too. */
  undo?: boolean;
  events?: EventKey[];
  memories?: MemoryRecord[];
  revisions?: RevisionKey[];
  /** By id. Their events and summaries are selected apart. */
  sessions?: string[];
  /** Rows of the key-value store. */
  values?: number[];
  edits?: Edit[];
}

/** A selection with everything that was derived from it. */
export interface Plan extends Required<Omit<Selection, "undo">> {
  erased: MemoryRecord[];
  refolded: MemoryRecord[];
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
    for (const copy of copies.sort((a, b) => a.scopePk - b.scopePk)) {
      const scope = byScope.get(copy.scopePk)?.scope ?? (await lockScope(tx, { pk: copy.scopePk }));
      if (!scope) continue;
      if (!byScope.has(scope.pk)) byScope.set(scope.pk, { scope, events: [] });
      byScope.get(scope.pk)?.events.push(copy);
      seen.add(copy.pk);
    }
    frontier = pksOf(copies);
  }
  const plans = [];
  for (const selection of byScope.values())
    plans.push(await planScope(withExpired({ db: tx, scope: selection.scope }), selection));
  return plans;
}

async function planScope(view: ScopeView, selection: Selection): Promise<Plan> {
  const { scope, whole = false, events = [], memories = [], sessions = [], values = [], edits = [] } = selection;
  const doomed = new Map<number, RevisionKey>();
  const fromEvents = await revisionsByPk(view, pksOf(await revisionsFrom(view, "events", pksOf(events))));
  let frontier = [
    ...(selection.revisions ?? []),
    ...(await revisionsOf(view, pksOf(memories))),
    // Erasing the turn that asked to forget something must not bring that thing back.
    ...fromEvents.filter(({ forgets }) => !forgets || whole || selection.undo),
  ];
  let fate: Pick<Plan, "erased" | "refolded"> = { erased: [], refolded: [] };
  while (frontier.length > 0) {
    for (const { pk, memoryPk } of frontier) doomed.set(pk, { pk, memoryPk });
    fate = await fateOf(view, doomed);
    // Attributes that have lost their entity's last name could be neither reached nor erased.
    const nameless = fate.erased.flatMap((memory) =>
      isNames(memory) && memory.subject && memory.subject !== selfEntity ? memory.subject : [],
    );
    frontier = [
      ...(await revisionsFrom(view, "revisions", pksOf(frontier))),
      ...(await revisionsOf(view, pksOf(await entityMemories(view, nameless)))),
    ].filter((revision) => !doomed.has(revision.pk));
  }
  return { scope, whole, events, memories, sessions, values, edits, revisions: [...doomed.values()], ...fate };
}

async function fateOf(view: ScopeView, doomed: Map<number, RevisionKey>): Promise<Pick<Plan, "erased" | "refolded">> {
  const touched = await memoriesByPk(view, unique([...doomed.values()].map((revision) => revision.memoryPk)));
  const surviving = groupBy(
    (await revisionsOf(view, pksOf(touched))).filter((row) => !doomed.has(row.pk)),
    (row) => row.memoryPk,
  );
  const survives = (memory: MemoryRecord) => hasContent(surviving.get(memory.pk) ?? []);
  return { erased: touched.filter((memory) => !survives(memory)), refolded: touched.filter(survives) };
}
