import { IngatError } from "../../core/errors.ts";
import type { Revision } from "../../core/memory.ts";
import { hasExpired } from "../../store/conditions.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { MemoryRow } from "../../store/tables.ts";
import { loadBank } from "../banks.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { Directory, resolveEntity } from "../entities/directory.ts";
import { entityRows } from "../entities/read.ts";
import { requireField, requireSchema } from "../profiles.ts";
import { existingScope } from "../scopes.ts";
import { describeRevisions } from "./describe.ts";
import { findMemory } from "./edit.ts";

/** Newest first, by when each was said. */
export async function historyOf({ store, clock }: Engine, memory: MemoryRow, limit?: number): Promise<Revision[]> {
  const now = clock.now();
  if (hasExpired(memory, now)) return [];
  const rows = (await revisionsOf(store.db, [memory.pk])).filter((row) => !hasExpired(row, now));
  return describeRevisions(store.db, memory, rows.reverse().slice(0, limit), now);
}

export interface HistoryTarget {
  profile?: string;
  entity?: string;
  field?: string;
  memory?: string;
  limit?: number;
}

export async function readHistory(ref: ScopeRef, target: HistoryTarget): Promise<Revision[]> {
  const histories = [];
  for (const memory of await memoriesOf(ref, target)) histories.push(await historyOf(ref.engine, memory, target.limit));
  // Merged entities each keep their own revisions of an attribute.
  return histories
    .flat()
    .sort((a, b) => Date.parse(b.time) - Date.parse(a.time))
    .slice(0, target.limit);
}

async function memoriesOf(ref: ScopeRef, { profile, entity, field, memory }: HistoryTarget): Promise<MemoryRow[]> {
  if ([profile, entity, memory].filter(Boolean).length !== 1 || (memory === undefined) === (field === undefined)) {
    throw new IngatError("invalid_input", "history takes { profile, field }, { entity, field } or { memory }.");
  }
  if (memory !== undefined) return [await findMemory(ref, memory)];
  const { db } = ref.engine.store;
  const scopePk = (await existingScope(ref))?.pk ?? 0;
  if (entity !== undefined) {
    const directory = await Directory.read(db, scopePk);
    const rows = await entityRows(db, scopePk, directory.members(directory.root(resolveEntity(directory, entity))));
    return rows.filter((row) => row.field === field);
  }
  const rows = await memoriesWhere(db, scopePk, { kind: "profile", subject: profile, field });
  // A field that its schema has since dropped keeps its history.
  if (rows.length === 0) requireField(requireSchema(await loadBank(ref), profile ?? ""), field ?? "");
  return rows;
}
