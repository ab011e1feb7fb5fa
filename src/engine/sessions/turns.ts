import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import type { StoredEvent } from "../../core/event.ts";
import type { Page } from "../../core/shapes.ts";
import { findSession, saveSession, turnsOf } from "../../store/sessions.ts";
import type { ScopeRef } from "../engine.ts";
import { describeEvent } from "../events.ts";
import { changeEvents } from "../write/archive.ts";
import { type NewEvent, type Recording, type RecordOptions, record } from "../write/record.ts";
import { viewOf, writeScope } from "../write/scope.ts";
import { dropRollingSummary, openSession } from "../write/sessions.ts";
import { applyEdit, existingSession, redactEdit, requireSession, type SessionEdit } from "./sessions.ts";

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
    if (mustExist) await requireSession(write, session);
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
  const after = readCursor(cursor, z.int()) ?? from - 1;
  const part = last === undefined ? { after, limit: limit + 1 } : { newestFirst: true, limit: last };
  const rows = await turnsOf(await viewOf(ref), session, part);
  return toPage(
    last === undefined ? rows : rows.reverse(),
    last ?? limit,
    (row) => describeEvent(row, ref.scope),
    (row) => row.position,
  );
}

/** Empties the working memory. The turns stay as events, since frameworks clear a history only to compact it. */
export async function clearSession(ref: ScopeRef, id: string): Promise<void> {
  if (!(await existingSession(ref, id))) return;
  await writeScope(ref, async (write) => {
    const session = await findSession(write, id);
    if (!session) return;
    await changeEvents(write, await turnsOf(write, id), { position: null });
    await dropRollingSummary(write, id);
    await saveSession(write, session.pk, { state: {}, summarizedTo: session.nextPosition, updatedAt: write.now });
  });
}
