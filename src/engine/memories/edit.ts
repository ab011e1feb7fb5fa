import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import { IngatError } from "../../core/errors.ts";
import { type Json, type JsonObject, patched, present } from "../../core/json.ts";
import type { StoredMemory } from "../../core/memory.ts";
import { filledTextShape, type Page, parse } from "../../core/shapes.ts";
import { isInternal } from "../../core/slot.ts";
import { valueShapes } from "../../core/values.ts";
import { hasExpired } from "../../store/conditions.ts";
import { type MemoryChange, type MemoryQuery, memoryById, newestMemories } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow, ScopeRow } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { expiryOf } from "../expiry.ts";
import { redacted } from "../redaction.ts";
import { existingScope, type ScopeWrite, writeScope } from "../scopes.ts";
import { addCallerClaim, type CallerOptions } from "./claims.ts";
import { describeMemory } from "./describe.ts";
import { saveMemory } from "./refold.ts";
import { factsEqualTo } from "./slots.ts";

/** A memory of this scope by id, deleted or not. Another scope's looks just like none. */
export async function requireMemory(db: Db, scope: ScopeRow | undefined, id: string, now: number): Promise<MemoryRow> {
  const row = scope && (await memoryById(db, scope.bank, id));
  if (!row || row.scope_pk !== scope.pk || hasExpired(row, now) || isInternal(row)) {
    throw new IngatError("not_found", `There is no memory "${id}" in this scope.`);
  }
  return row;
}

export async function findMemory(ref: ScopeRef, id: string): Promise<MemoryRow> {
  return requireMemory(ref.engine.store.db, await existingScope(ref), id, ref.engine.clock.now());
}

export function refuseDeleted(row: MemoryRow): MemoryRow {
  if (row.value === null)
    throw new IngatError(
      "not_found",
      `Memory "${row.id}" is deleted. Its history is kept, and a rollback restores it.`,
    );
  return row;
}

export async function listMemories(
  ref: ScopeRef,
  options: Omit<MemoryQuery, "beforePk"> & { cursor?: string },
): Promise<Page<StoredMemory>> {
  let beforePk = readCursor(options.cursor, z.int());
  const scope = await existingScope(ref);
  if (!scope) return { items: [] };
  const batch = options.limit + 1;
  const rows: MemoryRow[] = [];
  while (rows.length < batch) {
    const found = await newestMemories(ref.engine.store.db, scope.pk, ref.engine.clock.now(), {
      ...options,
      beforePk,
      limit: batch,
    });
    rows.push(...found.filter((row) => !isInternal(row)));
    if (found.length < batch) break;
    beforePk = found.at(-1)?.pk;
  }
  return toPage(
    rows,
    options.limit,
    (row) => describeMemory(row, ref.scope),
    (row) => row.pk,
  );
}

interface Details {
  topics?: string[];
  /** Merged in; a null removes its key. */
  metadata?: JsonObject;
  annotations?: JsonObject;
}

function detailsChange(row: MemoryRow | undefined, { topics, metadata, annotations }: Details): MemoryChange {
  const merge = (stored = "{}", patch?: JsonObject) => patch && JSON.stringify(patched(JSON.parse(stored), patch));
  return present({
    topics: JSON.stringify(topics),
    metadata: merge(row?.metadata, metadata),
    annotations: merge(row?.annotations, annotations),
  });
}

async function redactedDetails<T extends Details>({ engine }: ScopeRef, details: T): Promise<T> {
  return {
    ...details,
    topics: await redacted(engine, details.topics),
    metadata: await redacted(engine, details.metadata),
    annotations: await redacted(engine, details.annotations),
  };
}

export interface NewFact extends Details, CallerOptions {
  text: string;
  /** With an id of its own, it is stored even beside an equal fact. */
  id?: string;
  happenedOn?: string;
  context?: string;
}

export async function createFact(ref: ScopeRef, given: NewFact): Promise<MemoryRow> {
  const fact = await redactedDetails(ref, given);
  const fragment = parse(filledTextShape, await redacted(ref.engine, fact.text), "The fact");
  const statement = {
    op: "set",
    fragment,
    happenedOn: fact.happenedOn,
    context: await redacted(ref.engine, fact.context),
  } as const;
  return writeScope(ref, async (write) => {
    const [equal] = fact.id === undefined ? await factsEqualTo(write, fragment) : [];
    return (
      await addCallerClaim(write, equal ?? { kind: "fact", id: fact.id }, statement, fact, detailsChange(equal, fact))
    ).memory;
  });
}

export interface MemoryEdit extends Details, CallerOptions {
  value?: Json;
  happenedOn?: string;
}

export async function editMemory(ref: ScopeRef, id: string, given: MemoryEdit): Promise<MemoryRow> {
  const edit = await redactedDetails(ref, given);
  const value = await redacted(ref.engine, edit.value);
  return onMemory(ref, id, async (write, row) => {
    const change = detailsChange(refuseDeleted(row), edit);
    if (value === undefined && edit.happenedOn === undefined) {
      const expires_at = expiryOf(edit, write.now, write.bank.config.retention.memoryTtl);
      return saveMemory(write, row, { ...change, expires_at, updated_at: write.now });
    }
    // A new date alone must not copy the value, or erasing its source would leave the copy.
    const statement =
      value === undefined
        ? ({
            op: "clear",
            restores: { saidAt: row.said_at, sequence: write.scope.sequence, ordinal: row.version },
          } as const)
        : ({ op: "set", fragment: parse(valueShapes[row.kind], value, `The ${row.kind}'s value`) } as const);
    return (await addCallerClaim(write, row, { ...statement, happenedOn: edit.happenedOn }, edit, change)).memory;
  });
}

/** A delete is one more claim, so it can be rolled back. */
export function deleteMemory(ref: ScopeRef, id: string, options: CallerOptions = {}): Promise<MemoryRow> {
  return onMemory(ref, id, async (write, row) =>
    row.value === null ? row : (await addCallerClaim(write, row, { op: "clear" }, options)).memory,
  );
}

export function rollBack(
  ref: ScopeRef,
  id: string,
  revisionId: string,
  options: CallerOptions = {},
): Promise<MemoryRow> {
  return onMemory(ref, id, async (write, row) => {
    const target = (await revisionsOf(write.tx, [row.pk])).find((revision) => revision.id === revisionId);
    if (!target || hasExpired(target, write.now))
      throw new IngatError("not_found", `Memory "${id}" has no revision "${revisionId}".`);
    const restores = { saidAt: target.said_at, sequence: target.sequence, ordinal: target.ordinal };
    return (await addCallerClaim(write, row, { op: "clear", restores, author: { type: "rollback" } }, options)).memory;
  });
}

export function onMemory<T>(
  ref: ScopeRef,
  id: string,
  work: (write: ScopeWrite, row: MemoryRow) => Promise<T>,
): Promise<T> {
  return writeScope(ref, async (write) => work(write, await requireMemory(write.tx, write.scope, id, write.now)));
}
