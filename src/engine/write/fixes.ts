import { type Fix, fixesEndingWith, fixSubject, fixWindow, onlyLooks } from "../../core/fixes.ts";
import { groupBy } from "../../core/lists.ts";
import { readToolCall, type ToolCall } from "../../core/tool-call.ts";
import { newestEvents } from "../../store/events.ts";
import { turnsOf } from "../../store/sessions.ts";
import type { EventRecord } from "../../store/tables.ts";
import { addClaim, isStored, subjectAt } from "./claims.ts";
import { earliest } from "./expiry.ts";
import type { ScopeWrite } from "./scope.ts";

type RecordedCall = ToolCall & { event: EventRecord };

/** Calls with no session belong together only if they are this close. */
const sessionlessMs = 3_600_000;

/** Keeps the fixes that these new events complete. A copy of an event completes none. */
export async function noticeFixes(write: ScopeWrite, events: EventRecord[]): Promise<void> {
  const fresh = callsIn(events.filter(({ originPk }) => originPk === null));
  for (const added of groupBy(fresh, ({ event }) => event.session).values()) {
    const [first] = added;
    if (!first || !added.some((call) => call.ok && !onlyLooks(call))) continue;
    const calls = [...(await callsBefore(write, first.event)), ...added];
    for (let at = calls.length - added.length; at < calls.length; at++) {
      const last = calls[at] as RecordedCall;
      const earlier = calls
        .slice(Math.max(0, at - fixWindow), at)
        .filter(({ event }) => event.session !== null || last.event.time - event.time <= sessionlessMs);
      for (const fix of fixesEndingWith(earlier, last)) await keepFix(write, fix, last.event);
    }
  }
}

function callsIn(events: EventRecord[]): RecordedCall[] {
  return events.flatMap((event) => {
    const call = readToolCall(event);
    return call ? [{ ...call, event }] : [];
  });
}

async function callsBefore(write: ScopeWrite, event: EventRecord): Promise<RecordedCall[]> {
  const { session, position, time } = event;
  // Messages lie between the calls.
  const limit = 2 * fixWindow;
  const newestFirst =
    session === null
      ? await newestEvents(write, {
          state: "active",
          types: ["tool_call"],
          since: time - sessionlessMs,
          before: event,
          limit,
        })
      : await turnsOf(write, session, { before: position ?? 0, newestFirst: true, limit });
  return callsIn(newestFirst.filter((earlier) => earlier.session === session).reverse());
}

/** It quotes each of its calls, so erasing one of them erases it. Seeing it again counts as a success. */
async function keepFix(write: ScopeWrite, { key, value, calls }: Fix<RecordedCall>, last: EventRecord): Promise<void> {
  const subject = await subjectAt(write, { kind: "procedure", subject: fixSubject, field: key });
  const annotations = isStored(subject) ? subject.annotations : {};
  // It holds the calls' own words, so it must not outlive them.
  const expiresAt = calls.map(({ event }) => event.expiresAt).reduce(earliest) ?? undefined;
  await addClaim(
    write,
    subject,
    {
      op: "set",
      fragment: value,
      restates: isStored(subject),
      saidAt: last.time,
      sequence: last.sequence,
      author: { type: "tools" },
      sources: calls.map(({ event }) => ({ eventPk: event.pk, start: 0, end: event.text.length })),
    },
    { annotations: { ...annotations, successes: Number(annotations.successes ?? 0) + 1 }, expiresAt },
  );
}
