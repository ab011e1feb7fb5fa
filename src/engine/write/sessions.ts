import { type MemoryAddress, summaryFields } from "../../core/kinds.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { deleteSession, findSession, firstFreePosition, insertSession } from "../../store/sessions.ts";
import type { SessionRecord } from "../../store/tables.ts";
import { reuseName } from "../../store/tombstones.ts";
import { withExpired } from "../../store/view.ts";
import { dropMemories, saveMemory } from "./fold.ts";
import type { ScopeWrite } from "./scope.ts";

/** The session of this id, made if there is none or it has expired. */
export async function openSession(write: ScopeWrite, id: string): Promise<SessionRecord> {
  const { now } = write;
  const session = await findSession(write, id);
  if (session) return session;
  await discardSession(write, id);
  await reuseName(write, ["session", id]);
  // The summary of an earlier session with this id stays, out of the new one's way.
  for (const summary of await memoriesWhere(withExpired(write), summaryAddress(id, "final")))
    await saveMemory(write, summary, { field: `${summaryFields.final}-${summary.id}` });
  return insertSession(write, {
    ...{ id, state: {}, metadata: {}, annotations: {}, summarizedTo: 0, archiveDue: false },
    ...{ createdAt: now, updatedAt: now, endedAt: null, expiresAt: null },
    nextPosition: await firstFreePosition(write, id),
  });
}

export function summaryAddress(session: string, which: keyof typeof summaryFields): MemoryAddress {
  return { kind: "summary", subject: session, field: summaryFields[which] };
}

export async function dropRollingSummary(write: ScopeWrite, id: string): Promise<void> {
  await dropMemories(write, await memoriesWhere(withExpired(write), summaryAddress(id, "rolling")));
}

/** Removes a session's state and rolling summary. Its turns have an expiry of their own. */
export async function discardSession(write: ScopeWrite, id: string): Promise<void> {
  await dropRollingSummary(write, id);
  await deleteSession(write, id);
}
