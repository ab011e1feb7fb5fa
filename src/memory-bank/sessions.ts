import { z } from "zod";
import { IngatError } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { groupBy, pksOf, unique } from "../core/lists.ts";
import { checkScope, scopeKey } from "../core/scope.ts";
import { jsonObjectShape, nameShape } from "../core/shapes.ts";
import { dayMs, durationMs, formatOptionalTime, formatTime } from "../core/time.ts";
import { createSession as createInScope, dropSession, updateSession } from "../engine/sessions/sessions.ts";
import { appendTurns } from "../engine/sessions/turns.ts";
import type { NewEvent } from "../engine/write/record.ts";
import { purge, viewOf, viewOn } from "../engine/write/scope.ts";
import { copiesOf, eventKeys } from "../store/events.ts";
import { jobsOfEvents } from "../store/jobs.ts";
import {
  claimSessionId,
  eventsOfSession,
  type ScopedSession,
  sessionsNamed,
  userSessionsOfBank,
} from "../store/memory-bank/sessions.ts";
import { findScope, scopeOf } from "../store/scopes.ts";
import type { EventRecord } from "../store/tables.ts";
import { type BankCall, enterScope, keyLimits } from "./call.ts";
import { asEvent, contentShape, keptMessageShape } from "./format/content.ts";
import { FailedPrecondition, invalid, notFound } from "./format/errors.ts";
import { compileFilter } from "./format/filter.ts";
import { child } from "./format/path.ts";
import {
  camelCase,
  expiryFields,
  expiryOptions,
  labelsShape,
  Mask,
  message,
  preciseTimeShape,
  read,
  trimTime,
} from "./format/shapes.ts";
import { finish, type Operation } from "./operations.ts";
import { listShape, newestFirst, pageOf, readOrder, timeColumns } from "./paging.ts";
import { awaitJobs } from "./progress.ts";

// This API names a session in its bank, and the library names one in its scope. A session whose own id is
// ambiguous in the bank, or cannot stand in a path, goes by an alias.
const aliasPattern = /^native-(\d{1,15})$/;

const isPlainId = (id: string) => /^[\w-]{1,256}$/.test(id) && !aliasPattern.test(id);

/** The sessions within the key's reach that answer to an id. */
function sessionsCalled(call: BankCall, id: string): Promise<ScopedSession[]> {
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

async function sessionName(call: BankCall, { id, pk, claimed }: ScopedSession): Promise<string> {
  const byId = claimed !== null || (isPlainId(id) && (await sessionsCalled(call, id)).length === 1);
  return `${call.name}/sessions/${byId ? id : `native-${pk}`}`;
}

/** A session's labels are the strings in its metadata. */
function labelsOf({ metadata }: ScopedSession): Record<string, string> {
  const entries = Object.entries(metadata);
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

export async function showSession(call: BankCall, session: ScopedSession): Promise<object> {
  const labels = labelsOf(session);
  return {
    name: await sessionName(call, session),
    userId: scopeOf(session).user_id,
    displayName: session.annotations.displayName,
    labels: Object.keys(labels).length > 0 ? labels : undefined,
    sessionState: session.state,
    createTime: formatTime(session.createdAt),
    updateTime: formatTime(session.updatedAt),
    expireTime: formatOptionalTime(session.expiresAt),
  };
}

const sessionFields = {
  displayName: z.string().max(1000).optional(),
  labels: labelsShape.optional(),
  sessionState: jsonObjectShape.optional(),
  ...expiryFields,
  ttl: expiryFields.ttl.refine((ttl) => !ttl || durationMs(ttl) >= dayMs, "a session lasts at least 24 hours"),
};

const createShape = message({ ...sessionFields, userId: nameShape });
const updateShape = message({ ...sessionFields, userId: z.string().optional() });

const idShape = message({
  sessionId: z
    .string()
    .refine(
      (id) => id === "" || isPlainId(id),
      "use letters, digits, hyphens and underscores, and not the form native-1",
    )
    .optional(),
});

export async function createSession(call: BankCall): Promise<Operation> {
  const given = read(createShape, call.body);
  const ref = enterScope(call, checkScope({ user_id: given.userId }));
  const { sessionId } = read(idShape, call.query);
  const id = sessionId || newId();
  const taken = new IngatError(
    "conflict",
    `Session with user-provided ID '${call.name}/sessions/${id}' already exists.`,
  );
  if ((await sessionsCalled(call, id)).length > 0) throw taken;
  // A key that is limited to a scope claims no id of its choosing: a refusal would tell it what other scopes have.
  const claims = !sessionId || !call.grant.scope;
  const edit = {
    id,
    replaceState: given.sessionState,
    metadata: given.labels,
    annotations: { displayName: given.displayName ?? null },
    ...expiryOptions(given),
  };
  const made = await createInScope(ref, edit, async ({ db, now }, session) => {
    if (claims && !(await claimSessionId(db, call.bank, session, now))) throw taken;
  }).catch((error) => Promise.reject(error instanceof IngatError && error.code === "conflict" ? taken : error));
  const session = { ...made, key: scopeKey(ref.scope), claimed: claims ? id : null };
  const place = { parent: child("sessions", id), scopePk: session.scopePk };
  return finish(call, { kind: "session" }, place, await showSession(call, session));
}

export async function getSession(call: BankCall): Promise<object> {
  return showSession(call, await requireSession(call));
}

export async function listSessions(call: BankCall): Promise<object> {
  const { store, clock } = call.engine;
  const request = read(listShape, call.query);
  const { matches, required } = compileFilter<ScopedSession>(request.filter, {
    userId: { text: (row) => scopeOf(row).user_id },
    displayName: { text: (row) => row.annotations.displayName?.toString() },
    labels: { map: labelsOf },
    createTime: { time: (row) => row.createdAt },
    updateTime: { time: (row) => row.updatedAt },
  });
  const user = required.find(({ field }) => camelCase(field) === "userId");
  const containing = [...keyLimits(call), ...(user ? [{ user_id: user.value }] : [])];
  const { rows, nextPageToken } = await pageOf(
    {
      ...readOrder(request.orderBy, timeColumns, newestFirst),
      fetch: (stretch) => userSessionsOfBank(store.db, call.bank, containing, clock.now(), stretch),
      matches,
    },
    request,
  );
  const sessions = [];
  for (const row of rows) sessions.push(await showSession(call, row));
  return { sessions, nextPageToken };
}

export async function patchSession(call: BankCall): Promise<object> {
  const session = await requireSession(call);
  const scope = scopeOf(session);
  const given = read(updateShape, call.body);
  if ((given.userId || scope.user_id) !== scope.user_id) throw invalid("A session's userId cannot be changed.");
  const mask = new Mask(call.query);
  const labels = mask.pick(given, "labels", {});
  const displayName = mask.pick(given, "displayName", null);
  const row = await updateSession(enterScope(call, scope), session.id, {
    replaceState: mask.pick(given, "sessionState", {}),
    metadata: labels && { ...Object.fromEntries(Object.keys(labelsOf(session)).map((key) => [key, null])), ...labels },
    annotations: displayName === undefined ? undefined : { displayName },
    ...mask.expiry(given),
  });
  return showSession(call, { ...session, ...row });
}

/** The turns and state go for good, copies included. The memories learned from them stay, as they do at Google. */
export async function deleteSession(call: BankCall): Promise<Operation> {
  const { store, clock } = call.engine;
  const session = await requireSession(call).catch(async (error) => {
    // This may repeat a delete that could not rewrite the store's file. If none is owed, it costs one read.
    await purge(call.engine, []);
    throw error;
  });
  const ref = enterScope(call, scopeOf(session));
  const turns = await eventKeys(await viewOf(ref), { session: session.id });
  const copies = await copiesOf(store.db, pksOf(turns));
  const jobs = [];
  for (const [pk, events] of groupBy([...turns, ...copies], (event) => event.scopePk)) {
    const scope = await findScope(store.db, { pk });
    if (scope) jobs.push(...(await jobsOfEvents(viewOn(call.engine, scope), pksOf(events))));
  }
  const due = jobs.filter((job) => job.kind === "learn" && job.dueAt <= clock.now());
  // Generating and then deleting is a common way to end a conversation, and must not lose what it would have taught.
  const learning = await awaitJobs(call, unique(due.map((job) => job.id)), call.waits.generateMs);
  if (learning.state === "running")
    throw new FailedPrecondition("Memories are still being generated from this session. Delete it when that is done.");
  await dropSession(ref, session.id);
  await purge(call.engine, unique([session.scopePk, ...copies.map((copy) => copy.scopePk)]));
  return finish(
    call,
    { kind: "delete" },
    { parent: child("sessions", call.path.ids[1] ?? ""), scopePk: session.scopePk },
  );
}

const eventShape = message({
  author: z.string().min(1),
  // ADK sends an empty one for an event that is outside any run.
  invocationId: z.string(),
  timestamp: preciseTimeShape.transform(trimTime),
  content: contentShape.optional(),
  errorCode: z.string().optional(),
  errorMessage: z.string().optional(),
  actions: keptMessageShape
    .refine(({ stateDelta = {} }) => isJsonObject(stateDelta), "stateDelta must be an object")
    .optional(),
  eventMetadata: keptMessageShape.optional(),
  rawEvent: jsonObjectShape.optional(),
});

export async function appendEvent(call: BankCall): Promise<object> {
  const session = await requireSession(call);
  const ref = enterScope(call, scopeOf(session));
  const given = read(eventShape, call.body);
  const event: NewEvent = {
    ...asEvent(given.content ?? {}, given.author === "user" ? "user" : "model"),
    ...(given.errorCode && { type: "error" }),
    id: newId(),
    time: { ms: Date.parse(given.timestamp), offset: 0 },
    payload: { memoryBank: given as JsonObject },
  };
  const mergeState = given.actions?.stateDelta as JsonObject | undefined;
  await appendTurns(ref, session.id, [event], { learn: false, mustExist: true, mergeState });
  return {};
}

function showEvent(session: string, row: EventRecord): object {
  const name = `${session}/${child("events", row.id)}`;
  const sent = isJsonObject(row.payload) && row.payload.memoryBank;
  if (isJsonObject(sent)) return { ...sent, name };
  const role = row.role === "user" ? "user" : "model";
  return {
    name,
    author: row.role === "user" ? "user" : (row.speaker ?? row.role),
    invocationId: row.id,
    timestamp: formatTime(row.time),
    content: row.text ? { role, parts: [{ text: row.text }] } : undefined,
  };
}

export async function listEvents(call: BankCall): Promise<object> {
  const session = await requireSession(call);
  const view = await viewOf(enterScope(call, scopeOf(session)));
  const request = read(listShape, call.query);
  const { rows, nextPageToken } = await pageOf<"time", EventRecord>(
    {
      ...readOrder(request.orderBy, { timestamp: "time" } as const, { column: "time", descending: false }),
      fetch: (stretch) => eventsOfSession(view, session.id, stretch),
      matches: compileFilter<EventRecord>(request.filter, { timestamp: { time: (row) => row.time } }).matches,
    },
    request,
    // ADK for JavaScript reads only the first page.
    Number.POSITIVE_INFINITY,
  );
  const name = await sessionName(call, session);
  return { sessionEvents: rows.map((row) => showEvent(name, row)), nextPageToken };
}
