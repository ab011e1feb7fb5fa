import { z } from "zod";
import { newId } from "../../../core/ids.ts";
import { isJsonObject, type JsonObject } from "../../../core/json.ts";
import { jsonObjectShape } from "../../../core/shapes.ts";
import { formatTime } from "../../../core/time.ts";
import type { NewEvent } from "../../../engine/record.ts";
import { scopeOf } from "../../../engine/scopes.ts";
import { appendTurns } from "../../../engine/sessions/turns.ts";
import { asEvent, contentShape, keptMessageShape } from "../../../memory-bank/content.ts";
import { child } from "../../../memory-bank/path.ts";
import { message, preciseTimeShape, read, trimTime } from "../../../memory-bank/shapes.ts";
import { eventsOfSession } from "../../../store/memory-bank/sessions.ts";
import type { EventRow } from "../../../store/tables.ts";
import { type BankCall, enterScope } from "../call.ts";
import { compileFilter } from "../filter/compile.ts";
import { listShape, pageOf, readOrder } from "../paging.ts";
import { requireSession, sessionName } from "./show.ts";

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

function showEvent(session: string, row: EventRow): object {
  const name = `${session}/${child("events", row.id)}`;
  const sent = JSON.parse(row.payload ?? "null")?.memoryBank;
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
  const { store, clock } = call.engine;
  const session = await requireSession(call);
  const request = read(listShape, call.query);
  const { rows, nextPageToken } = await pageOf<"time", EventRow>(
    {
      ...readOrder(request.orderBy, { timestamp: "time" } as const, { column: "time", descending: false }),
      fetch: (stretch) => eventsOfSession(store.db, session, clock.now(), stretch),
      matches: compileFilter<EventRow>(request.filter, { timestamp: { time: (row) => row.time } }).matches,
    },
    request,
    // ADK for JavaScript reads only the first page.
    Number.POSITIVE_INFINITY,
  );
  const name = await sessionName(call, session);
  return { sessionEvents: rows.map((row) => showEvent(name, row)), nextPageToken };
}
