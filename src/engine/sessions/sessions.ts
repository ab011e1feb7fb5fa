import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { type JsonObject, patched, present } from "../../core/json.ts";
import { groupBy, pksOf } from "../../core/lists.ts";
import type { Scope } from "../../core/scope.ts";
import { jsonObjectResult, type Page, scopeResult, timeResult } from "../../core/shapes.ts";
import { summaryFields } from "../../core/slot.ts";
import { formatOptionalTime, formatTime } from "../../core/time.ts";
import { hasExpired } from "../../store/conditions.ts";
import { memoriesWhere } from "../../store/memories.ts";
import {
  deleteSession,
  findSession,
  firstFreePosition,
  insertSession,
  newestSessions,
  saveSession,
  sessionEvents,
} from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { SessionRow } from "../../store/tables.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { isReadable } from "../events.ts";
import { type ExpiryOptions, expiryOf } from "../expiry.ts";
import { changeEvents } from "../lifecycle/archive.ts";
import { expireEvents } from "../lifecycle/expire.ts";
import { dropMemories, saveMemory } from "../memories/refold.ts";
import { redacted } from "../redaction.ts";
import { existingScope, type ScopeWrite, writeScope } from "../scopes.ts";

export const sessionResult = z.object({
  id: z.string(),
  scope: scopeResult,
  state: jsonObjectResult,
  metadata: jsonObjectResult,
  createdAt: timeResult,
  /** When it was last written to. */
  updatedAt: timeResult,
  endedAt: timeResult.optional(),
  expiresAt: timeResult.optional(),
});

/** One conversation, without its turns. */
export type SessionInfo = z.infer<typeof sessionResult>;

export function describeSession(row: SessionRow, scope: Scope): SessionInfo {
  return {
    id: row.id,
    scope,
    state: JSON.parse(row.state),
    metadata: JSON.parse(row.metadata),
    createdAt: formatTime(row.created_at),
    updatedAt: formatTime(row.updated_at),
    ...present({ endedAt: formatOptionalTime(row.ended_at), expiresAt: formatOptionalTime(row.expires_at) }),
  };
}

/** The sooner of two expiries, where null is never. */
export function earliest(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.min(a, b);
}

export async function liveSession(db: Db, scopePk: number, id: string, now: number): Promise<SessionRow | undefined> {
  const row = await findSession(db, scopePk, id);
  return row && !hasExpired(row, now) ? row : undefined;
}

export async function existingSession(ref: ScopeRef, id: string): Promise<SessionRow | undefined> {
  const scope = await existingScope(ref);
  return scope && liveSession(ref.engine.store.db, scope.pk, id, ref.engine.clock.now());
}

function noSession(id: string): never {
  throw new IngatError("not_found", `There is no session "${id}" in this scope.`);
}

export async function requireSession(ref: ScopeRef, id: string): Promise<SessionRow> {
  return (await existingSession(ref, id)) ?? noSession(id);
}

export async function lockedSession({ tx, scope, now }: ScopeWrite, id: string): Promise<SessionRow> {
  return (await liveSession(tx, scope.pk, id, now)) ?? noSession(id);
}

/** The session of this id, made if there is none or it has expired. */
export async function openSession(write: ScopeWrite, id: string): Promise<SessionRow> {
  const { tx, scope, now } = write;
  const row = await findSession(tx, scope.pk, id);
  if (row && !hasExpired(row, now)) return row;
  if (row) await discardSession(write, id);
  // The summary of an earlier session with this id stays, out of the new one's way.
  for (const summary of await memoriesWhere(tx, scope.pk, { kind: "summary", subject: id, field: summaryFields.final }))
    await saveMemory(write, summary, { field: `${summaryFields.final}-${summary.id}` });
  const blank = { state: "{}", metadata: "{}", annotations: "{}", created_at: now, updated_at: now };
  return insertSession(tx, {
    ...blank,
    scope_pk: scope.pk,
    id,
    next_position: await firstFreePosition(tx, scope.pk, id),
  });
}

export async function dropRollingSummary(write: ScopeWrite, subject: string): Promise<void> {
  const slot = { kind: "summary", subject, field: summaryFields.rolling } as const;
  await dropMemories(write, await memoriesWhere(write.tx, write.scope.pk, slot));
}

/** Removes a session's state and rolling summary. Its turns have an expiry of their own. */
export async function discardSession(write: ScopeWrite, id: string): Promise<void> {
  await dropRollingSummary(write, id);
  await deleteSession(write.tx, write.scope.pk, id);
}

/** Each map is a patch, in which a null removes its key. */
export interface SessionEdit extends ExpiryOptions {
  state?: JsonObject;
  /** As `state`, but a null is stored. */
  mergeState?: JsonObject;
  replaceState?: JsonObject;
  metadata?: JsonObject;
  /** Fields that another API keeps and echoes. */
  annotations?: JsonObject;
}

export async function redactEdit(engine: Engine, edit: SessionEdit): Promise<SessionEdit> {
  const clean = { ...edit };
  for (const map of ["state", "mergeState", "replaceState", "metadata", "annotations"] as const)
    clean[map] = await redacted(engine, edit[map]);
  return clean;
}

/** For an edit that is already redacted. */
export async function applyEdit(write: ScopeWrite, row: SessionRow, edit: SessionEdit): Promise<SessionRow> {
  const merged = (stored: JsonObject, patch: JsonObject = {}) => JSON.stringify(patched(stored, patch));
  const expires_at = expiryOf(edit, write.now);
  if (expires_at !== undefined) await moveExpiry(write, row, expires_at);
  return saveSession(write.tx, row.pk, {
    state: merged({ ...(edit.replaceState ?? JSON.parse(row.state)), ...edit.mergeState }, edit.state),
    metadata: merged(JSON.parse(row.metadata), edit.metadata),
    annotations: merged(JSON.parse(row.annotations), edit.annotations),
    updated_at: write.now,
    expires_at,
  });
}

/** Turns carry their session's expiry, so that no read needs to look the session up. */
async function moveExpiry(write: ScopeWrite, session: SessionRow, expiresAt: number | null): Promise<void> {
  const { tx, scope, bank, now } = write;
  const turns = (await sessionEvents(tx, scope.pk, session.id)).filter((turn) => isReadable(turn, now));
  const byExpiry = groupBy(turns, (turn) => {
    const inherited = turn.expires_at !== null && turn.expires_at === session.expires_at;
    const own = inherited ? expiryOf({}, turn.recorded_at, bank.config.retention.eventTtl) : turn.expires_at;
    return earliest(own ?? null, expiresAt);
  });
  for (const [expires_at, group] of byExpiry) await changeEvents(write, group, { expires_at });
}

export async function createSession(ref: ScopeRef, given: SessionEdit & { id?: string }): Promise<SessionRow> {
  const { id = newId(), state, ...rest } = given;
  const edit = await redactEdit(ref.engine, { replaceState: state, ...rest });
  return writeScope(ref, async (write) => {
    if (await liveSession(write.tx, write.scope.pk, id, write.now))
      throw new IngatError("conflict", `Session "${id}" exists already.`);
    return applyEdit(write, await openSession(write, id), edit);
  });
}

export async function updateSession(
  ref: ScopeRef,
  id: string,
  given: SessionEdit,
  { create = false } = {},
): Promise<SessionRow> {
  const edit = await redactEdit(ref.engine, given);
  return writeScope(ref, async (write) =>
    applyEdit(write, await (create ? openSession : lockedSession)(write, id), edit),
  );
}

/** Expires a session and its turns now. What was learned from them stays. */
export function dropSession(ref: ScopeRef, id: string): Promise<void> {
  return writeScope(ref, async (write) => {
    await lockedSession(write, id);
    await expireEvents(write, pksOf(await sessionEvents(write.tx, write.scope.pk, id)));
    await discardSession(write, id);
  });
}

/** Newest first. */
export async function listSessions(
  ref: ScopeRef,
  { ended, limit, cursor }: { ended?: boolean; limit: number; cursor?: string },
): Promise<Page<SessionInfo>> {
  const { store, clock } = ref.engine;
  const beforePk = readCursor(cursor, z.int());
  const scope = await existingScope(ref);
  const rows = scope
    ? await newestSessions(store.db, scope.pk, clock.now(), { ended, beforePk, limit: limit + 1 })
    : [];
  return toPage(
    rows,
    limit,
    (row) => describeSession(row, ref.scope),
    (row) => row.pk,
  );
}
