import { digest } from "../../core/ids.ts";
import type { MemoryKind } from "../../core/kinds.ts";
import type { LearnOptions } from "../../core/learn-options.ts";
import { pksOf, unique } from "../../core/lists.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { updateEvents } from "../../store/events.ts";
import { jobsOfEvents } from "../../store/jobs.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { revisionsByPk, revisionsFrom } from "../../store/revisions.ts";
import { findScope } from "../../store/scopes.ts";
import { sessionEvents } from "../../store/sessions.ts";
import type { EventRecord, JobRecord, MemoryRecord } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { mayChange } from "../learning/targets.ts";
import { saveMemory } from "../write/fold.ts";
import { queueLearning, teaches } from "../write/jobs.ts";
import { appendEvents, type NewEvent, redactEvents } from "../write/record.ts";
import { redactJobOptions } from "../write/redaction.ts";
import { type ScopeWrite, writeScope } from "../write/scope.ts";

// For callers that store a session's turns without learning, and ask for it afterwards.

export interface TurnRange {
  /** Of the session. It need not be the scope that learns. */
  scope: Scope;
  session: string;
  /** From this time on, and before that one. */
  start?: number;
  end?: number;
}

/** Queues a session's turns. `known` are the memories of these `kinds` that the same turns gave before. */
export async function learnTurns(
  ref: ScopeRef,
  { scope, session, start = Number.NEGATIVE_INFINITY, end = Number.POSITIVE_INFINITY }: TurnRange,
  kinds: readonly MemoryKind[],
  given: LearnOptions,
): Promise<{ job: JobRecord | undefined; known: MemoryRecord[] }> {
  const options = await redactJobOptions(ref.engine, given);
  const key = scopeKey(scope);
  const started = await writeScope(ref, async (write) => {
    const source = await findScope(write.db, { bank: ref.bank, key });
    const turns = (source ? await sessionEvents({ ...write, scope: source }, session) : [])
      .filter((turn) => turn.position !== null && turn.time >= start && turn.time < end)
      .filter((turn) => teaches({ ...turn, learnable: true }))
      .sort((a, b) => a.time - b.time || a.pk - b.pk);
    const events = write.scope.key === key ? turns : await copyTurns(write, key, turns);
    return { known: await confirmKnown(write, events, kinds, options), job: await queueStored(write, events, options) };
  });
  if (started.job) ref.engine.worker.expect(started.job);
  return started;
}

/**
 * `record`, for events that may have been stored as turns under the same ids: those are learned from too. It gives
 * the job that took them or, if it brought nothing new, the jobs that still hold them.
 */
export async function recordAndLearn(ref: ScopeRef, given: NewEvent[], learn: LearnOptions) {
  const options = await redactJobOptions(ref.engine, learn);
  const events = await redactEvents(ref.engine, given);
  const started = await writeScope(ref, async (write) => {
    const { rows } = await appendEvents(write, events, { learn: false, onConflict: "skip" });
    const earlier = await jobsOfEvents(write, pksOf(rows));
    const job = await queueStored(
      write,
      rows.filter((event) => !event.learnable),
      options,
    );
    const jobs: JobRecord[] = job ? [job] : earlier.filter(({ kind }) => kind === "learn");
    return { scopePk: write.scope.pk, jobs };
  });
  for (const job of started.jobs) ref.engine.worker.expect(job);
  return started;
}

async function queueStored(write: ScopeWrite, events: EventRecord[], options: LearnOptions) {
  await updateEvents(write, pksOf(events.filter((event) => !event.learnable)), { learnable: true });
  return queueLearning(
    write,
    events.map((event) => ({ ...event, learnable: true })),
    options,
  );
}

/** A claim quotes only events of its own scope. Each copy is linked to its origin, and is erased with it. */
async function copyTurns(write: ScopeWrite, sourceKey: string, turns: EventRecord[]): Promise<EventRecord[]> {
  const copies = turns.map(({ pk, id, type, role, speaker, text, time, utcOffset }) => ({
    id: digest(sourceKey, id),
    type,
    role,
    speaker: speaker ?? undefined,
    text,
    time: { ms: time, offset: utcOffset },
    origin: pk,
  }));
  return (await appendEvents(write, copies, { learn: false, onConflict: "skip" })).rows;
}

/** Learning an event again makes no second claim, so the memories that rest on these get the call's metadata here. */
async function confirmKnown(
  write: ScopeWrite,
  events: EventRecord[],
  kinds: readonly MemoryKind[],
  options: LearnOptions,
) {
  const claims = await revisionsByPk(write, pksOf(await revisionsFrom(write, "events", pksOf(events))));
  const resting = unique(claims.filter((claim) => claim.holds).map((claim) => claim.memoryPk));
  const known = (await memoriesByPk(write, resting)).filter(
    (memory) => kinds.includes(memory.kind) && mayChange(memory, options),
  );
  for (const memory of options.metadata ? known : []) {
    const kept = options.metadataMerge === "overwrite" ? {} : memory.metadata;
    await saveMemory(write, memory, { metadata: { ...kept, ...options.metadata }, updatedAt: write.now });
  }
  return known;
}
