import { z } from "zod";
import { type ClaimedParts, type Parts, partsOf } from "../../core/claim.ts";
import { readCursor, toPage } from "../../core/cursor.ts";
import { IngatError } from "../../core/errors.ts";
import { type Json, type JsonObject, patched, sameJson } from "../../core/json.ts";
import { isInternal, kinds } from "../../core/kinds.ts";
import type { Scope } from "../../core/scope.ts";
import { filledTextShape, type Page, parse } from "../../core/shapes.ts";
import {
  type MemoryChange,
  type MemoryQuery,
  memoriesWhere,
  memoryById,
  newestMemories,
} from "../../store/memories.ts";
import { readableRevisionsOf } from "../../store/revisions.ts";
import { type MemoryRecord, memoryTable } from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { addCallerClaim, type CallerOptions, refuseChanged } from "../write/claims.ts";
import { expiryOf } from "../write/expiry.ts";
import { saveMemory, textHash } from "../write/fold.ts";
import { redacted, redactFields } from "../write/redaction.ts";
import { type ScopeWrite, viewOf, writeScope } from "../write/scope.ts";

/** A memory of this scope by id, deleted or not. Another scope's looks just like none. */
export async function requireMemory(view: ScopeView, id: string): Promise<MemoryRecord> {
  const memory = await memoryById(view, id);
  if (!memory || isInternal(memory)) throw new IngatError("not_found", `There is no memory "${id}" in this scope.`);
  return memory;
}

export async function findMemory(ref: ScopeRef, id: string): Promise<MemoryRecord> {
  return requireMemory(await viewOf(ref), id);
}

export function refuseDeleted(memory: MemoryRecord): MemoryRecord {
  if (memory.value !== null) return memory;
  throw new IngatError(
    "not_found",
    `Memory "${memory.id}" is deleted. Its history is kept, and a rollback restores it.`,
  );
}

export type MemoryPageQuery = Omit<MemoryQuery, "beforePk"> & { cursor?: string };

/** Newest first. */
export async function listMemories<Item>(
  ref: ScopeRef,
  { cursor, limit, ...filter }: MemoryPageQuery,
  describe: (memory: MemoryRecord, scope: Scope) => Item,
): Promise<Page<Item>> {
  const query = { ...filter, beforePk: readCursor(cursor, z.int()), limit: limit + 1 };
  const memories = await newestMemories(await viewOf(ref), query);
  return toPage(
    memories,
    limit,
    (memory) => describe(memory, ref.scope),
    ({ pk }) => pk,
  );
}

interface Details {
  topics?: string[];
  /** Merged in; a null removes its key. */
  metadata?: JsonObject;
  annotations?: JsonObject;
}

function detailsChange(memory: MemoryRecord | undefined, { topics, metadata, annotations }: Details): MemoryChange {
  return {
    topics,
    metadata: metadata && patched(memory?.metadata ?? {}, metadata),
    annotations: annotations && patched(memory?.annotations ?? {}, annotations),
  };
}

/** A null date removes it. */
type GivenParts = Pick<ClaimedParts, "happenedOn" | "endsOn" | "standing">;

export interface NewFact extends Details, CallerOptions, GivenParts {
  text: string;
  /** With an id of its own, it is stored even beside an equal fact. */
  id?: string;
  context?: string;
}

export async function createFact(ref: ScopeRef, given: NewFact): Promise<MemoryRecord> {
  const fact = await redactFields(ref.engine, memoryTable, given);
  const fragment = parse(filledTextShape, await redacted(ref.engine, fact.text), "The fact");
  const context = await redacted(ref.engine, fact.context);
  const statement = { op: "set", fragment, ...partsOf(fact), context } as const;
  return writeScope(ref, async (write) => {
    const [equal] = fact.id === undefined ? await memoriesWhere(write, { textHash: textHash(fragment) }) : [];
    return addCallerClaim(write, equal ?? { kind: "fact", id: fact.id }, statement, fact, detailsChange(equal, fact));
  });
}

export interface MemoryEdit extends Details, CallerOptions, GivenParts {
  value?: Json;
}

export async function editMemory(ref: ScopeRef, id: string, given: MemoryEdit): Promise<MemoryRecord> {
  const edit = await redactFields(ref.engine, memoryTable, given);
  const value = await redacted(ref.engine, edit.value);
  return onMemory(
    ref,
    id,
    async (write, memory) => {
      const change = detailsChange(refuseDeleted(memory), edit);
      if (edit.standing && memory.kind !== "fact")
        throw new IngatError("invalid_input", `Only a fact can be standing, and this is a ${memory.kind}.`);
      const parts = changedParts(memory, edit);
      // No change is no claim, and new parts alone do not copy the value: a copy would outlive its source's erasure.
      if (value !== undefined && !sameJson(value, memory.value)) {
        const fragment = parse(kinds[memory.kind].value, value, `The ${memory.kind}'s value`);
        return addCallerClaim(
          write,
          memory,
          { op: "set", fragment, amends: memory.kind === "fact", ...parts },
          edit,
          change,
        );
      }
      if (Object.keys(parts).length > 0) {
        const restores = { saidAt: memory.saidAt, sequence: write.scope.sequence, ordinal: memory.version };
        return addCallerClaim(write, memory, { op: "clear", restores, ...parts }, edit, change);
      }
      const expiresAt = expiryOf(edit, write.now, write.bank.config.retention.memoryTtl);
      return saveMemory(write, memory, { ...change, expiresAt, updatedAt: write.now });
    },
    edit,
  );
}

function changedParts(memory: MemoryRecord, edit: GivenParts): Parts {
  const changed = (["happenedOn", "endsOn", "standing"] as const).filter(
    (name) => edit[name] !== undefined && edit[name] !== memory[name],
  );
  return Object.fromEntries(changed.map((name) => [name, edit[name] ?? ""]));
}

/** A delete is one more claim, so it can be rolled back. */
export function deleteMemory(ref: ScopeRef, id: string, options: CallerOptions = {}): Promise<MemoryRecord> {
  return onMemory(
    ref,
    id,
    async (write, memory) => (memory.value === null ? memory : addCallerClaim(write, memory, { op: "clear" }, options)),
    options,
  );
}

export function rollBack(ref: ScopeRef, id: string, revisionId: string, options: CallerOptions = {}) {
  return onMemory(
    ref,
    id,
    async (write, memory) => {
      const target = (await readableRevisionsOf(write, [memory.pk])).find((revision) => revision.id === revisionId);
      if (!target) throw new IngatError("not_found", `Memory "${id}" has no revision "${revisionId}".`);
      const restores = { saidAt: target.saidAt, sequence: target.sequence, ordinal: target.ordinal };
      return addCallerClaim(write, memory, { op: "clear", restores, author: { type: "rollback" } }, options);
    },
    options,
  );
}

export function onMemory<T>(
  ref: ScopeRef,
  id: string,
  work: (write: ScopeWrite, memory: MemoryRecord) => Promise<T>,
  options: CallerOptions = {},
) {
  return writeScope(ref, async (write) => {
    if (options.expected !== undefined) refuseChanged(write, (await memoryById(write, id))?.value ?? null, options);
    return work(write, await requireMemory(write, id));
  });
}
