import { z } from "zod";
import { digest } from "../../../core/ids.ts";
import type { LearnOptions } from "../../../core/learn-options.ts";
import { pksOf, unique } from "../../../core/lists.ts";
import type { Scope } from "../../../core/scope.ts";
import { timeShape } from "../../../core/time.ts";
import { teaches } from "../../../engine/learning/enqueue.ts";
import { sameMetadata } from "../../../engine/learning/targets.ts";
import { saveMemory } from "../../../engine/memories/refold.ts";
import { appendEvents } from "../../../engine/record.ts";
import { redacted } from "../../../engine/redaction.ts";
import { type ScopeWrite, scopeOf, writeScope } from "../../../engine/scopes.ts";
import { invalid } from "../../../memory-bank/errors.ts";
import { parsePath } from "../../../memory-bank/path.ts";
import { message } from "../../../memory-bank/shapes.ts";
import { memoriesByPk } from "../../../store/memories.ts";
import { eventsBetween, type ScopedSession } from "../../../store/memory-bank/sessions.ts";
import { revisionsFrom, revisionsOf } from "../../../store/revisions.ts";
import type { EventRow } from "../../../store/tables.ts";
import { type BankCall, enterScope } from "../call.ts";
import { isShown } from "../memories/show.ts";
import { requireSession } from "../sessions/show.ts";
import type { Started } from "./generate.ts";
import { learnStored } from "./request.ts";

export const sessionSourceShape = message({
  session: z.string().max(4000),
  startTime: timeShape.optional(),
  endTime: timeShape.optional(),
});

function sessionIdIn({ row }: BankCall, name: string): string {
  const path = parsePath(name);
  const [bank, id] = path?.pattern === "banks/{}/sessions/{}" ? path.ids : [];
  if (id === undefined || (bank !== row.id && bank !== row.name))
    throw invalid("`vertexSessionSource.session` must be the full name of a session in this bank.");
  return id;
}

export async function learnSession(
  call: BankCall,
  { session: name, startTime, endTime }: z.output<typeof sessionSourceShape>,
  scope: Scope | undefined,
  given: LearnOptions,
): Promise<Started> {
  const session = await requireSession(call, sessionIdIn(call, name));
  const ref = enterScope(call, scope ?? scopeOf(session));
  const options = { ...given, metadata: await redacted(call.engine, given.metadata) };
  const { job, known } = await writeScope(ref, async (write) => {
    const events = await eventsBetween(write.tx, session, write.now, startTime?.ms, endTime?.ms);
    const spoken = events.filter((event) => teaches({ ...event, learnable: 1 }, write.now));
    const rows = write.scope.pk === session.scope_pk ? spoken : await copyEvents(write, session, spoken);
    return { known: await confirmKnown(write, rows, options), job: await learnStored(write, rows, options) };
  });
  if (job) call.engine.worker.expect(job);
  return { ref, jobs: job ? [job] : [], known };
}

/** A claim quotes only events of its own scope. Each copy is linked to its origin, and is erased with it. */
async function copyEvents(write: ScopeWrite, session: ScopedSession, events: EventRow[]): Promise<EventRow[]> {
  const copies = events.map(({ pk, id, type, role, speaker, text, time, utc_offset }) => ({
    id: digest(session.key, id),
    type,
    role,
    speaker: speaker ?? undefined,
    text,
    time: { ms: time, offset: utc_offset },
    origin: pk,
  }));
  return (await appendEvents(write, copies, { learn: false, onConflict: "skip" })).rows;
}

/** Learning an event again makes no second claim, so the memories that rest on these get the call's metadata here. */
async function confirmKnown(write: ScopeWrite, events: EventRow[], options: LearnOptions): Promise<string[]> {
  const { tx, now } = write;
  const claims = await revisionsFrom(tx, "event_pk", pksOf(events));
  const fromEvents = new Set(pksOf(claims));
  const standing = (await revisionsOf(tx, unique(claims.map((claim) => claim.memory_pk)))).filter(
    (revision) => revision.standing && fromEvents.has(revision.pk),
  );
  const memories = (await memoriesByPk(tx, unique(standing.map((revision) => revision.memory_pk)))).filter(
    (memory) => isShown(memory.kind) && (options.metadataMerge !== "exact" || sameMetadata(memory, options)),
  );
  for (const memory of options.metadata ? memories : []) {
    const kept = options.metadataMerge === "overwrite" ? {} : JSON.parse(memory.metadata);
    await saveMemory(write, memory, { metadata: JSON.stringify({ ...kept, ...options.metadata }), updated_at: now });
  }
  return memories.map((memory) => memory.id);
}
