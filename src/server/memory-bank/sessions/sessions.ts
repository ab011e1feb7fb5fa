import { z } from "zod";
import { IngatError } from "../../../core/errors.ts";
import { newId } from "../../../core/ids.ts";
import { pksOf, unique } from "../../../core/lists.ts";
import { checkScope } from "../../../core/scope.ts";
import { jsonObjectShape, nameShape } from "../../../core/shapes.ts";
import { dayMs, durationMs } from "../../../core/time.ts";
import { scopeOf, writeScope } from "../../../engine/scopes.ts";
import {
  applyEdit,
  dropSession,
  liveSession,
  openSession,
  redactEdit,
  updateSession,
} from "../../../engine/sessions/sessions.ts";
import { FailedPrecondition, invalid } from "../../../memory-bank/errors.ts";
import { child } from "../../../memory-bank/path.ts";
import { camelCase, expiryFields, expiryOptions, labelsShape, message, read } from "../../../memory-bank/shapes.ts";
import { copiesOf, eventKeys } from "../../../store/events.ts";
import { jobsOfEvents } from "../../../store/jobs.ts";
import { claimSessionId, type ScopedSession, userSessionsOfBank } from "../../../store/memory-bank/sessions.ts";
import { type BankCall, enterScope, keyLimits } from "../call.ts";
import { compileFilter } from "../filter/compile.ts";
import { awaitJobs } from "../learning/follow.ts";
import { Mask } from "../mask.ts";
import { finish, type Operation } from "../operations.ts";
import { listShape, newestFirst, pageOf, readOrder, timeColumns } from "../paging.ts";
import { isPlainId, labelsOf, requireSession, sessionsCalled, showSession } from "./show.ts";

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
  const edit = await redactEdit(call.engine, {
    replaceState: given.sessionState,
    metadata: given.labels,
    annotations: { displayName: given.displayName ?? null },
    ...expiryOptions(given),
  });
  const session = await writeScope(ref, async (write) => {
    if (await liveSession(write.tx, write.scope.pk, id, write.now)) throw taken;
    const row = await applyEdit(write, await openSession(write, id), edit);
    if (claims && !(await claimSessionId(write.tx, call.bank, row, write.now))) throw taken;
    return { ...row, key: write.scope.key, claimed: claims ? id : null };
  });
  const place = { parent: child("sessions", id), scopePk: session.scope_pk };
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
    displayName: { text: (row) => JSON.parse(row.annotations).displayName },
    labels: { map: labelsOf },
    createTime: { time: (row) => row.created_at },
    updateTime: { time: (row) => row.updated_at },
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
  const session = await requireSession(call);
  const ref = enterScope(call, scopeOf(session));
  const turns = await eventKeys(store.db, session.scope_pk, session.id);
  const copies = await copiesOf(store.db, pksOf(turns));
  const due = (await jobsOfEvents(store.db, pksOf([...turns, ...copies]))).filter(
    (job) => job.kind === "learn" && job.due_at <= clock.now(),
  );
  // Generating and then deleting is a common way to end a conversation, and must not lose what it would have taught.
  const learning = await awaitJobs(call, unique(due.map((job) => job.id)), call.patience.generateMs);
  if (learning.state === "running")
    throw new FailedPrecondition("Memories are still being generated from this session. Delete it when that is done.");
  await dropSession(ref, session.id);
  call.engine.index.evict(unique([session.scope_pk, ...copies.map((copy) => copy.scope_pk)]));
  return finish(
    call,
    { kind: "delete" },
    { parent: child("sessions", call.path.ids[1] ?? ""), scopePk: session.scope_pk },
  );
}
