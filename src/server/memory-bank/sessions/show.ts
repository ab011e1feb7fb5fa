import type { JsonObject } from "../../../core/json.ts";
import { formatOptionalTime, formatTime } from "../../../core/time.ts";
import { scopeOf } from "../../../engine/scopes.ts";
import { invalid, notFound } from "../../../memory-bank/errors.ts";
import { type ScopedSession, sessionsNamed } from "../../../store/memory-bank/sessions.ts";
import { type BankCall, keyLimits } from "../call.ts";

// This API names a session in its bank, and the library names one in its scope. A session whose own id is
// ambiguous in the bank, or cannot stand in a path, goes by an alias.
const aliasPattern = /^native-(\d{1,15})$/;

export const isPlainId = (id: string) => /^[\w-]{1,256}$/.test(id) && !aliasPattern.test(id);

/** The sessions within the key's reach that answer to an id. */
export function sessionsCalled(call: BankCall, id: string): Promise<ScopedSession[]> {
  const { store, clock } = call.engine;
  const pk = aliasPattern.exec(id)?.[1];
  return sessionsNamed(store.db, call.bank, keyLimits(call), pk ? { pk: Number(pk) } : { id }, clock.now());
}

export async function findSession(call: BankCall, id = call.path.ids[1] ?? ""): Promise<ScopedSession | undefined> {
  const [first, second] = await sessionsCalled(call, id);
  if (second && !first?.claimed)
    throw invalid(`Several scopes have a session "${id}". List the sessions, and use the name that the list gives.`);
  return first;
}

export async function requireSession(call: BankCall, id = call.path.ids[1] ?? ""): Promise<ScopedSession> {
  const session = await findSession(call, id);
  if (!session) throw notFound(`session "${id}"`);
  return session;
}

export async function sessionName(call: BankCall, { id, pk, claimed }: ScopedSession): Promise<string> {
  const byId = claimed !== null || (isPlainId(id) && (await sessionsCalled(call, id)).length === 1);
  return `${call.name}/sessions/${byId ? id : `native-${pk}`}`;
}

/** A session's labels are the strings in its metadata. */
export function labelsOf({ metadata }: ScopedSession): Record<string, string> {
  const entries = Object.entries(JSON.parse(metadata) as JsonObject);
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

export async function showSession(call: BankCall, session: ScopedSession): Promise<object> {
  const labels = labelsOf(session);
  return {
    name: await sessionName(call, session),
    userId: scopeOf(session).user_id,
    displayName: JSON.parse(session.annotations).displayName,
    labels: Object.keys(labels).length > 0 ? labels : undefined,
    sessionState: JSON.parse(session.state),
    createTime: formatTime(session.created_at),
    updateTime: formatTime(session.updated_at),
    expireTime: formatOptionalTime(session.expires_at),
  };
}
