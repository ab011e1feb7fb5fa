import { IngatError } from "../../core/errors.ts";
import { pksOf, slices, unique } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { eventKeys, eventsById, eventsByPk } from "../../store/events.ts";
import { memoriesByPk, memoriesWhere } from "../../store/memories.ts";
import { saveSession, sessionEvents } from "../../store/sessions.ts";
import type { EventRecord, MemoryRecord } from "../../store/tables.ts";
import type { ScopeRef } from "../engine.ts";
import { requireMemory } from "../kinds/memories.ts";
import { requireSession } from "../sessions/sessions.ts";
import { setEventsArchived, setMemoriesArchived } from "../write/archive.ts";
import { type ScopeWrite, viewOf, writeScope } from "../write/scope.ts";

export interface RestoreTarget {
  events?: string[];
  memories?: string[];
  session?: string;
  all?: true;
}

type Choice = (write: ScopeWrite) => Promise<{ events?: EventRecord[]; memories?: MemoryRecord[] }>;

/** Brings rows back from the archive, and counts their age from now. Returns how many were there. */
export async function unarchive(ref: ScopeRef, target: RestoreTarget): Promise<{ events: number; memories: number }> {
  const restored = { events: 0, memories: 0 };
  for (const choose of target.all ? await wholeArchive(ref) : [(write: ScopeWrite) => named(write, target)]) {
    const [events, memories] = await writeScope(ref, async (write) => {
      const { events = [], memories = [] } = await choose(write);
      return [
        await setEventsArchived(write, events, false, true),
        await setMemoriesArchived(write, memories, false),
      ] as const;
    });
    restored.events += events;
    restored.memories += memories;
    await pauseIfBusy();
  }
  return restored;
}

async function wholeArchive(ref: ScopeRef): Promise<Choice[]> {
  const view = await viewOf(ref);
  const choices: Choice[] = [];
  for (const pks of slices(pksOf(await eventKeys(view, { state: "archived" }))))
    choices.push(async (write) => ({ events: await eventsByPk(write, pks) }));
  for (const pks of slices(pksOf(await memoriesWhere(view, { archived: true }))))
    choices.push(async (write) => ({ memories: await memoriesByPk(write, pks) }));
  return choices;
}

async function named(write: ScopeWrite, target: RestoreTarget): ReturnType<Choice> {
  if (target.session !== undefined) {
    const { pk, id } = await requireSession(write, target.session);
    await saveSession(write, pk, { archiveDue: false });
    return {
      events: await sessionEvents(write, id),
      memories: await memoriesWhere(write, { kind: "summary", subject: id }),
    };
  }
  const events = await eventsById(write, unique(target.events ?? []));
  const found = new Set(events.map((event) => event.id));
  const missing = target.events?.find((id) => !found.has(id));
  if (missing !== undefined) throw new IngatError("not_found", `There is no event "${missing}" in this scope.`);
  const memories = [];
  for (const id of unique(target.memories ?? [])) memories.push(await requireMemory(write, id));
  return { events, memories };
}
