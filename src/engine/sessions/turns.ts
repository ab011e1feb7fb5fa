import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import type { StoredEvent } from "../../core/event.ts";
import type { Page } from "../../core/shapes.ts";
import { saveSession, turnsOf } from "../../store/sessions.ts";
import type { ScopeRef } from "../engine.ts";
import { retract } from "../erasure/erase.ts";
import { describeEvent } from "../events.ts";
import { changeEvents } from "../lifecycle/archive.ts";
import { type NewEvent, type Recording, type RecordOptions, record } from "../record.ts";
import { existingScope, writeScope } from "../scopes.ts";
import {
  applyEdit,
  dropRollingSummary,
  existingSession,
  liveSession,
  lockedSession,
  openSession,
  redactEdit,
  type SessionEdit,
} from "./sessions.ts";

export interface AppendOptions extends RecordOptions, Pick<SessionEdit, "state" | "mergeState"> {
  mustExist?: boolean;
}

/** Adds turns and changes the state, both or neither. */
export async function appendTurns(
  ref: ScopeRef,
  session: string,
  events: NewEvent[],
  { state, mergeState, mustExist, ...options }: AppendOptions = {},
): Promise<Recording> {
  const edit = await redactEdit(ref.engine, { state, mergeState });
  const turns = events.map((event) => ({ ...event, session }));
  return record(ref, turns, options, async (write, append) => {
    if (mustExist) await lockedSession(write, session);
    const recording = await append();
    // A call that is sent again must not undo the changes of state that came after it.
    const resent = turns.length > 0 && recording.events.every((event) => event.status !== "recorded");
    if ((state || mergeState) && !resent) await applyEdit(write, await openSession(write, session), edit);
    return recording;
  });
}

/** Oldest first. `last` reads only the newest few. */
export async function readTranscript(
  ref: ScopeRef,
  session: string,
  { limit, cursor, from = 0, last }: { limit: number; cursor?: string; from?: number; last?: number },
): Promise<Page<StoredEvent>> {
  const { store, clock } = ref.engine;
  const after = readCursor(cursor, z.int()) ?? from - 1;
  const scope = await existingScope(ref);
  const part = last === undefined ? { after, limit: limit + 1 } : { newestFirst: true, limit: last };
  const rows = scope ? await turnsOf(store.db, scope.pk, session, clock.now(), part) : [];
  return toPage(
    last === undefined ? rows : rows.reverse(),
    last ?? limit,
    (row) => describeEvent(row, ref.scope),
    (row) => row.position,
  );
}

/** Undoes the newest turn, with what was learned from it. Its id can be used again. */
export async function popTurn(ref: ScopeRef, id: string): Promise<StoredEvent | null> {
  if (!(await existingSession(ref, id))) return null;
  return writeScope(ref, async (write) => {
    const { tx, scope, now } = write;
    const session = await liveSession(tx, scope.pk, id, now);
    const [turn] = await turnsOf(tx, scope.pk, id, now, { newestFirst: true, limit: 1 });
    if (!session || !turn) return null;
    await saveSession(tx, session.pk, { updated_at: now });
    await retract(write, [turn]);
    return describeEvent(turn, ref.scope);
  });
}

/** Empties the working memory. The turns stay as events, since frameworks clear a history only to compact it. */
export async function clearSession(ref: ScopeRef, id: string): Promise<void> {
  if (!(await existingSession(ref, id))) return;
  await writeScope(ref, async (write) => {
    const { tx, scope, now } = write;
    const session = await liveSession(tx, scope.pk, id, now);
    if (!session) return;
    await changeEvents(write, await turnsOf(tx, scope.pk, id, now, {}), { position: null });
    await dropRollingSummary(write, id);
    await saveSession(tx, session.pk, { state: "{}", summarized_to: session.next_position, updated_at: now });
  });
}
