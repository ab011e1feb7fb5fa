import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { type JsonObject, patched, present } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import type { Scope } from "../../core/scope.ts";
import { jsonObjectResult, type Page, scopeResult, timeResult } from "../../core/shapes.ts";
import { describeLifetime, formatOptionalTime } from "../../core/time.ts";
import { findSession, newestSessions, saveSession, sessionEvents } from "../../store/sessions.ts";
import { type SessionRecord, sessionTable } from "../../store/tables.ts";
import { type ScopeView, withExpired } from "../../store/view.ts";
import type { Engine, ScopeRef } from "../engine.ts";
import { changeEvents } from "../write/archive.ts";
import { type ExpiryOptions, earliest, expireEvents, expiryOf } from "../write/expiry.ts";
import { redacted, redactFields } from "../write/redaction.ts";
import { type ScopeWrite, viewOf, writeScope } from "../write/scope.ts";
import { discardSession, openSession } from "../write/sessions.ts";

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

export function describeSession(session: SessionRecord, scope: Scope): SessionInfo {
  const { id, state, metadata, endedAt } = session;
  return {
    id,
    scope,
    state,
    metadata,
    ...describeLifetime(session),
    ...present({ endedAt: formatOptionalTime(endedAt) }),
  };
}

export async function existingSession(ref: ScopeRef, id: string): Promise<SessionRecord | undefined> {
  return findSession(await viewOf(ref), id);
}

export async function requireSession(view: ScopeView, id: string): Promise<SessionRecord> {
  const session = await findSession(view, id);
  if (!session) throw new IngatError("not_found", `There is no session "${id}" in this scope.`);
  return session;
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
  const [mergeState, replaceState] = [
    await redacted(engine, edit.mergeState),
    await redacted(engine, edit.replaceState),
  ];
  return { ...(await redactFields(engine, sessionTable, edit)), mergeState, replaceState };
}

/** For an edit that is already redacted. */
export async function applyEdit(write: ScopeWrite, row: SessionRecord, edit: SessionEdit): Promise<SessionRecord> {
  const merged = (stored: JsonObject, patch: JsonObject = {}) => patched(stored, patch);
  const expiresAt = expiryOf(edit, write.now);
  if (expiresAt !== undefined) await moveExpiry(write, row, expiresAt);
  return saveSession(write, row.pk, {
    state: merged({ ...(edit.replaceState ?? row.state), ...edit.mergeState }, edit.state),
    metadata: merged(row.metadata, edit.metadata),
    annotations: merged(row.annotations, edit.annotations),
    updatedAt: write.now,
    expiresAt,
  });
}

/** Turns carry their session's expiry, so that no read needs to look the session up. */
async function moveExpiry(write: ScopeWrite, session: SessionRecord, expiresAt: number | null): Promise<void> {
  const { bank } = write;
  const turns = await sessionEvents(write, session.id);
  const byExpiry = groupBy(turns, (turn) => {
    const inherited = turn.expiresAt !== null && turn.expiresAt === session.expiresAt;
    const own = inherited ? expiryOf({}, turn.recordedAt, bank.config.retention.eventTtl) : turn.expiresAt;
    return earliest(own ?? null, expiresAt);
  });
  for (const [expiresAt, group] of byExpiry) await changeEvents(write, group, { expiresAt });
}

/** `alongside` joins its transaction, and can refuse it by throwing. */
export async function createSession(
  ref: ScopeRef,
  given: SessionEdit & { id?: string },
  alongside?: (view: ScopeView, session: SessionRecord) => Promise<void>,
): Promise<SessionRecord> {
  const { id = newId(), state, ...rest } = given;
  const edit = await redactEdit(ref.engine, { replaceState: state, ...rest });
  return writeScope(ref, async (write) => {
    if (await findSession(write, id)) throw new IngatError("conflict", `Session "${id}" exists already.`);
    const session = await applyEdit(write, await openSession(write, id), edit);
    await alongside?.(write, session);
    return session;
  });
}

export async function updateSession(
  ref: ScopeRef,
  id: string,
  given: SessionEdit,
  { create = false } = {},
): Promise<SessionRecord> {
  const edit = await redactEdit(ref.engine, given);
  return writeScope(ref, async (write) =>
    applyEdit(write, await (create ? openSession : requireSession)(write, id), edit),
  );
}

/** Expires a session and its turns now. What was learned from them stays. */
export function dropSession(ref: ScopeRef, id: string): Promise<void> {
  return writeScope(ref, async (write) => {
    await requireSession(write, id);
    await expireEvents(write, await sessionEvents(withExpired(write), id));
    await discardSession(write, id);
  });
}

/** Newest first. */
export async function listSessions(
  ref: ScopeRef,
  { ended, limit, cursor }: { ended?: boolean; limit: number; cursor?: string },
): Promise<Page<SessionInfo>> {
  const beforePk = readCursor(cursor, z.int());
  const rows = await newestSessions(await viewOf(ref), { ended, beforePk, limit: limit + 1 });
  return toPage(
    rows,
    limit,
    (row) => describeSession(row, ref.scope),
    (row) => row.pk,
  );
}
