import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import { IngatError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { present } from "../../core/json.ts";
import { pksOf } from "../../core/lists.ts";
import type { Scope } from "../../core/scope.ts";
import { jsonObjectResult, type Page, parse, scopeResult, timeResult } from "../../core/shapes.ts";
import { formatOptionalTime, formatTime } from "../../core/time.ts";
import { procedureShape } from "../../core/values.ts";
import { memoriesByPk, newestMemories } from "../../store/memories.ts";
import type { MemoryRow } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { addCallerClaim, type CallerOptions } from "../memories/claims.ts";
import { onMemory, refuseDeleted } from "../memories/edit.ts";
import { saveMemory } from "../memories/refold.ts";
import { redacted } from "../redaction.ts";
import { existingScope, writeScope } from "../scopes.ts";
import { outcomesOf } from "../search/entries.ts";
import { noteRecalled } from "../search/found.ts";
import { findRanked } from "../search/search.ts";

export const procedureResult = z.object({
  /** Its id as a memory. */
  id: z.string(),
  scope: scopeResult,
  name: z.string(),
  when: z.string(),
  steps: z.array(z.string()),
  successes: z.int(),
  failures: z.int(),
  metadata: jsonObjectResult,
  archived: z.boolean(),
  createdAt: timeResult,
  updatedAt: timeResult,
  expiresAt: timeResult.optional(),
});

/** How a task is done, and how that has worked out. */
export type Procedure = z.infer<typeof procedureResult>;

export function describeProcedure(row: MemoryRow, scope: Scope): Procedure {
  return {
    id: row.id,
    scope,
    ...JSON.parse(row.value ?? "{}"),
    ...outcomesOf(row),
    metadata: JSON.parse(row.metadata),
    archived: row.archived === 1,
    createdAt: formatTime(row.created_at),
    updatedAt: formatTime(row.updated_at),
    ...present({ expiresAt: formatOptionalTime(row.expires_at) }),
  };
}

export interface NewProcedure extends z.output<typeof procedureShape>, CallerOptions {
  metadata?: JsonObject;
}

export async function createProcedure(ref: ScopeRef, given: NewProcedure): Promise<Procedure> {
  const { engine } = ref;
  const { name, when, steps } = given;
  const fragment = parse(procedureShape, await redacted(engine, { name, when, steps }), "The procedure");
  const metadata = JSON.stringify(await redacted(engine, given.metadata ?? {}));
  const options = { ...given, labels: await redacted(engine, given.labels) };
  const { memory } = await writeScope(ref, (write) =>
    addCallerClaim(write, { kind: "procedure" }, { op: "set", fragment }, options, { metadata }),
  );
  return describeProcedure(memory, ref.scope);
}

/** Newest first. */
export async function listProcedures(
  ref: ScopeRef,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<Page<Procedure>> {
  const { store, clock } = ref.engine;
  const query = { kinds: ["procedure" as const], beforePk: readCursor(cursor, z.int()), limit: limit + 1 };
  const scope = await existingScope(ref);
  return toPage(
    scope ? await newestMemories(store.db, scope.pk, clock.now(), query) : [],
    limit,
    (row) => describeProcedure(row, ref.scope),
    (row) => row.pk,
  );
}

export async function findProcedures(
  ref: ScopeRef,
  { task, ...request }: { task: string; alsoRead: Scope[]; limit: number; minSimilarity?: number; archived?: boolean },
): Promise<Procedure[]> {
  const { engine } = ref;
  const query = await redacted(engine, task);
  const found = (await findRanked(ref, { ...request, query, kinds: ["procedure"], collections: [] })).slice(
    0,
    request.limit,
  );
  noteRecalled(engine, found);
  const rows = new Map((await memoriesByPk(engine.store.db, pksOf(found))).map((row) => [row.pk, row]));
  return found.flatMap(({ pk, hit }) => {
    const row = rows.get(pk);
    return row?.value ? [describeProcedure(row, hit.scope)] : [];
  });
}

/** Using a procedure counts as recalling it, and brings it back from the archive. */
export function recordOutcome(ref: ScopeRef, id: string, outcome: "success" | "failure"): Promise<Procedure> {
  return onMemory(ref, id, async (write, row) => {
    if (row.kind !== "procedure") throw new IngatError("not_found", `Memory "${id}" is not a procedure.`);
    const outcomes = outcomesOf(refuseDeleted(row));
    outcomes[outcome === "success" ? "successes" : "failures"]++;
    const annotations = JSON.stringify({ ...JSON.parse(row.annotations), ...outcomes });
    const change = { annotations, archived: 0, recalled_at: write.now, updated_at: write.now } as const;
    return describeProcedure(await saveMemory(write, row, change), ref.scope);
  });
}
