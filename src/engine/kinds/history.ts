import { IngatError } from "../../core/errors.ts";
import type { Revision } from "../../core/memory.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { readableRevisionsOf } from "../../store/revisions.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";
import { loadBank } from "../banks.ts";
import type { ScopeRef } from "../engine.ts";
import { viewOf } from "../write/scope.ts";
import { describeRevisions } from "./describe.ts";
import { entityMemories } from "./entity.ts";
import { Directory, resolveEntity } from "./entity-directory.ts";
import { requireMemory } from "./memories.ts";
import { requireField, requireSchema } from "./profile.ts";

/** Newest first, by when each was said. */
export async function historyOf(view: ScopeView, memory: MemoryRecord, limit?: number): Promise<Revision[]> {
  return describeRevisions(view, memory, (await readableRevisionsOf(view, [memory.pk])).reverse().slice(0, limit));
}

export interface HistoryTarget {
  profile?: string;
  entity?: string;
  field?: string;
  memory?: string;
  limit?: number;
}

export async function readHistory(ref: ScopeRef, target: HistoryTarget): Promise<Revision[]> {
  const view = await viewOf(ref);
  const histories = [];
  for (const memory of await memoriesOf(ref, view, target)) histories.push(await historyOf(view, memory, target.limit));
  // Merged entities each keep their own revisions of an attribute.
  const merged = histories.flat().sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  return merged.slice(0, target.limit);
}

async function memoriesOf(ref: ScopeRef, view: ScopeView, { profile, entity, field, memory }: HistoryTarget) {
  if ([profile, entity, memory].filter(Boolean).length !== 1 || (memory === undefined) === (field === undefined)) {
    throw new IngatError("invalid_input", "history takes { profile, field }, { entity, field } or { memory }.");
  }
  if (memory !== undefined) return [await requireMemory(view, memory)];
  if (entity !== undefined) {
    const directory = await Directory.read(view);
    const memories = await entityMemories(view, directory.members(directory.root(resolveEntity(directory, entity))));
    return memories.filter((each) => each.field === field);
  }
  const memories = await memoriesWhere(view, { kind: "profile", subject: profile, field });
  // A field that its schema has since dropped keeps its history.
  if (memories.length === 0) requireField(requireSchema(await loadBank(ref), profile ?? ""), field ?? "");
  return memories;
}
