import { setImmediate as yieldToEvents } from "node:timers/promises";
import { IngatError } from "../../core/errors.ts";
import { pksOf, slices, unique } from "../../core/lists.ts";
import { hasExpired } from "../../store/conditions.ts";
import { eventsById, eventsByPk } from "../../store/events.ts";
import { archivedKeys } from "../../store/lifecycle.ts";
import { memoriesByPk, memoriesWhere } from "../../store/memories.ts";
import { findSession, saveSession, sessionEvents } from "../../store/sessions.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { isReadable } from "../events.ts";
import { requireMemory } from "../memories/edit.ts";
import { existingScope, type ScopeWrite, writeScope } from "../scopes.ts";
import { restoreEvents, restoreMemories } from "./archive.ts";

export interface RestoreTarget {
  events?: string[];
  memories?: string[];
  session?: string;
  all?: true;
}

type Choice = (write: ScopeWrite) => Promise<{ events?: EventRow[]; memories?: MemoryRow[] }>;

/** Brings rows back from the archive, and counts their age from now. Returns how many were there. */
export async function restore(ref: ScopeRef, target: RestoreTarget): Promise<{ events: number; memories: number }> {
  const restored = { events: 0, memories: 0 };
  for (const choose of target.all ? await wholeArchive(ref) : [(write: ScopeWrite) => named(write, target)]) {
    const [events, memories] = await writeScope(ref, async (write) => {
      const { events = [], memories = [] } = await choose(write);
      const live = (row: EventRow | MemoryRow) => !hasExpired(row, write.now);
      return [
        await restoreEvents(write, events.filter(live)),
        await restoreMemories(write, memories.filter(live)),
      ] as const;
    });
    restored.events += events;
    restored.memories += memories;
    await yieldToEvents();
  }
  return restored;
}

async function wholeArchive(ref: ScopeRef): Promise<Choice[]> {
  const scope = await existingScope(ref);
  if (!scope) return [];
  const { events, memories } = await archivedKeys(ref.engine.store.db, scope.pk);
  return [
    ...Array.from(
      slices(pksOf(events)),
      (pks): Choice =>
        async ({ tx }) => ({ events: await eventsByPk(tx, pks) }),
    ),
    ...Array.from(
      slices(pksOf(memories)),
      (pks): Choice =>
        async ({ tx }) => ({ memories: await memoriesByPk(tx, pks) }),
    ),
  ];
}

async function named({ tx, scope, now }: ScopeWrite, target: RestoreTarget): ReturnType<Choice> {
  if (target.session !== undefined) {
    const session = await findSession(tx, scope.pk, target.session);
    if (!session) throw new IngatError("not_found", `There is no session "${target.session}" in this scope.`);
    await saveSession(tx, session.pk, { archive_due: 0 });
    return {
      events: await sessionEvents(tx, scope.pk, session.id),
      memories: await memoriesWhere(tx, scope.pk, { kind: "summary", subject: session.id }),
    };
  }
  const events = await eventsById(tx, scope.pk, unique(target.events ?? []));
  const found = new Set(events.filter((event) => isReadable(event, now)).map((event) => event.id));
  const missing = target.events?.find((id) => !found.has(id));
  if (missing !== undefined) throw new IngatError("not_found", `There is no event "${missing}" in this scope.`);
  const memories = [];
  for (const id of unique(target.memories ?? [])) memories.push(await requireMemory(tx, scope, id, now));
  return { events, memories };
}
