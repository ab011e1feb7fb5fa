import { sameJson } from "../../core/json.ts";
import { isInternal } from "../../core/kinds.ts";
import { insertChanges, type NewChange } from "../../store/changes.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import type { ScopeWrite } from "./scope.ts";

// Adds to the bank's feed of changes, in the transaction that makes them.

/** What a write is doing, when it is not a caller's edit or an erasure. */
type Write = ScopeWrite & { cause?: "learned" | "expired" };

export const because = (cause: Write["cause"], write: ScopeWrite): Write => ({ ...write, cause });

/** What a reader of the memory would see. Archiving and recalls are no change. */
const visible = [
  "value",
  "text",
  "topics",
  "metadata",
  "annotations",
  "happenedOn",
  "endsOn",
  "standing",
  "expiresAt",
] as const;

export async function noteSaved(write: Write, before: MemoryRecord, after: MemoryRecord): Promise<void> {
  if ((before.value ?? after.value) === null || visible.every((name) => sameJson(before[name], after[name]))) return;
  await noteMemories(write, after.value === null ? "deleted" : write.cause === "learned" ? "learned" : "edited", [
    after,
  ]);
}

export function noteDropped(write: Write, memories: MemoryRecord[]): Promise<void> {
  return noteMemories(write, write.cause === "expired" ? "expired" : "erased", memories);
}

export async function noteEventsGone(write: Write, type: "expired" | "erased", events: number): Promise<void> {
  if (events > 0) await insertChanges(write.engine.store, write, [{ type, kind: "events", events }]);
}

export async function noteScopeErased(write: Write, memories: MemoryRecord[]): Promise<void> {
  await noteDropped(write, memories);
  await insertChanges(write.engine.store, write, [{ type: "erased", kind: "scope" }]);
}

function noteMemories(write: Write, type: NewChange["type"], memories: MemoryRecord[]): Promise<void> {
  // A profile's fields are named by its schema. An entity's are a model's words, which must not outlive an erasure.
  const changes = memories
    .filter((memory) => !isInternal(memory))
    .map(({ id, kind, subject, field }) => ({
      type,
      kind,
      memoryId: id,
      ...(kind === "profile" && { profile: subject, field }),
    }));
  return insertChanges(write.engine.store, write, changes);
}
