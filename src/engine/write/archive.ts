import { pksOf } from "../../core/lists.ts";
import { updateEvents } from "../../store/events.ts";
import type { EventRecord, MemoryRecord } from "../../store/tables.ts";
import { saveMemory } from "./fold.ts";
import type { ScopeWrite } from "./scope.ts";

/** Every change to an event goes through here, so that the index follows. */
export async function changeEvents(write: ScopeWrite, events: { pk: number }[], change: Partial<EventRecord>) {
  await write.engine.index.put(write.db, write.scope.pk, { events: await updateEvents(write, pksOf(events), change) });
}

/** Moves events into the archive or out of it, where their age counts from now. Returns how many moved. */
export async function setEventsArchived(write: ScopeWrite, events: EventRecord[], archived: boolean, restored = false) {
  const moved = events.filter((event) => event.state === (archived ? "active" : "archived"));
  await changeEvents(write, moved, {
    restored,
    ...(archived ? { state: "archived" } : { state: "active", recalledAt: write.now }),
  });
  return moved.length;
}

export async function setMemoriesArchived(write: ScopeWrite, memories: MemoryRecord[], archived: boolean) {
  const moved = memories.filter((memory) => memory.archived !== archived);
  for (const memory of moved)
    await saveMemory(write, memory, { archived, ...(!archived && { recalledAt: write.now }) });
  return moved.length;
}
