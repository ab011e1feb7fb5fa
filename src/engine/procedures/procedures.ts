import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { procedureShape } from "../../core/kinds.ts";
import type { Scope } from "../../core/scope.ts";
import { jsonObjectResult, parse, scopeResult, timeResult } from "../../core/shapes.ts";
import { describeLifetime } from "../../core/time.ts";
import { memoriesByPk } from "../../store/memories.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { onMemory, refuseDeleted } from "../kinds/memories.ts";
import { outcomesOf } from "../search/entries.ts";
import { noteRecalled } from "../search/found.ts";
import { findRanked } from "../search/search.ts";
import { addCallerClaim, type CallerOptions } from "../write/claims.ts";
import { saveMemory } from "../write/fold.ts";
import { redacted } from "../write/redaction.ts";
import { type ScopeWrite, viewOf, writeScope } from "../write/scope.ts";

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

export type Outcome = "success" | "failure";

export function describeProcedure(row: MemoryRecord, scope: Scope): Procedure {
  return {
    id: row.id,
    scope,
    ...(row.value as z.output<typeof procedureShape>),
    ...outcomesOf(row),
    metadata: row.metadata,
    archived: row.archived,
    ...describeLifetime(row),
  };
}

export interface NewProcedure extends z.output<typeof procedureShape>, CallerOptions {
  metadata?: JsonObject;
}

export async function createProcedure(ref: ScopeRef, given: NewProcedure): Promise<Procedure> {
  const { engine } = ref;
  const { name, when, steps } = given;
  const fragment = parse(procedureShape, await redacted(engine, { name, when, steps }), "The procedure");
  const metadata = await redacted(engine, given.metadata);
  const memory = await writeScope(ref, (write) =>
    addCallerClaim(write, { kind: "procedure" }, { op: "set", fragment }, given, { metadata }),
  );
  return describeProcedure(memory, ref.scope);
}

export async function findProcedures(
  ref: ScopeRef,
  { task, ...request }: { task: string; alsoRead: Scope[]; limit: number; minSimilarity?: number; archived?: boolean },
): Promise<Procedure[]> {
  const { engine } = ref;
  const query = await redacted(engine, task);
  const ranked = await findRanked(ref, { ...request, query, verbatim: query, kinds: ["procedure"], collections: [] });
  const found = ranked.slice(0, request.limit);
  noteRecalled(engine, found);
  const procedures = [];
  for (const { pk, hit } of found) {
    const [memory] = await memoriesByPk(await viewOf({ ...ref, scope: hit.scope }), [pk]);
    if (memory?.value) procedures.push(describeProcedure(memory, hit.scope));
  }
  return procedures;
}

export function recordOutcome(ref: ScopeRef, id: string, outcome: Outcome): Promise<Procedure> {
  return onMemory(ref, id, async (write, row) => {
    if (row.kind !== "procedure") throw new IngatError("not_found", `Memory "${id}" is not a procedure.`);
    return describeProcedure(await countOutcome(write, refuseDeleted(row), outcome), ref.scope);
  });
}

/** Using a procedure counts as recalling it, and brings it back from the archive. */
export function countOutcome(write: ScopeWrite, procedure: MemoryRecord, outcome: Outcome, notes: JsonObject = {}) {
  const outcomes = outcomesOf(procedure);
  outcomes[outcome === "success" ? "successes" : "failures"]++;
  const annotations = { ...procedure.annotations, ...notes, ...outcomes };
  return saveMemory(write, procedure, { annotations, archived: false, recalledAt: write.now, updatedAt: write.now });
}
