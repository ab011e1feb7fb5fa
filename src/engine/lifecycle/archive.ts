import { pksOf } from "../../core/lists.ts";
import { type EventChange, updateEvents } from "../../store/lifecycle.ts";
import type { EventRow, MemoryRow } from "../../store/tables.ts";
import { saveMemory } from "../memories/refold.ts";
import type { ScopeWrite } from "../scopes.ts";

/** Every change to an event's row goes through here, so that the index follows. */
export async function changeEvents(write: ScopeWrite, events: { pk: number }[], change: EventChange): Promise<void> {
  const rows = await updateEvents(write.tx, pksOf(events), change);
  await write.engine.index.put(write.tx, write.scope.pk, { events: rows });
}

/** These four return how many rows they moved. */
export async function archiveEvents(write: ScopeWrite, events: EventRow[]): Promise<number> {
  const active = events.filter((event) => event.state === "active");
  await changeEvents(write, active, { state: "archived" });
  return active.length;
}

export async function restoreEvents(write: ScopeWrite, events: EventRow[]): Promise<number> {
  const archived = events.filter((event) => event.state === "archived");
  await changeEvents(write, archived, { state: "active", recalled_at: write.now });
  return archived.length;
}

export async function archiveMemories(write: ScopeWrite, memories: MemoryRow[]): Promise<number> {
  const active = memories.filter((memory) => !memory.archived);
  for (const memory of active) await saveMemory(write, memory, { archived: 1 });
  return active.length;
}

export async function restoreMemories(write: ScopeWrite, memories: MemoryRow[]): Promise<number> {
  const archived = memories.filter((memory) => memory.archived);
  for (const memory of archived) await saveMemory(write, memory, { archived: 0, recalled_at: write.now });
  return archived.length;
}
