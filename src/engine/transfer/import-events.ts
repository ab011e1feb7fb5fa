import type { CheckedEvent } from "../../core/event.ts";
import { aheadOfClock } from "../../core/time.ts";
import { eventsById } from "../../store/events.ts";
import type { EventRecord } from "../../store/tables.ts";
import { erasedIds } from "../../store/tombstones.ts";
import { hasExpired, withExpired } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { appendEvents, redactEvents } from "../write/record.ts";
import type { Outcome } from "./format.ts";
import { writeOrRehearse } from "./rehearse.ts";

export const idTaken = (id: string): Outcome => ({ problem: `The id "${id}" belongs to another event.` });

type ImportedEvent = CheckedEvent & { alias?: string | undefined };

/** `record`, but an id that is taken fails only its own event. */
export async function importEvents(
  ref: ScopeRef,
  { events, learn, dryRun }: { events: ImportedEvent[]; learn: boolean; dryRun: boolean },
): Promise<Outcome[]> {
  const clean = await redactEvents(ref.engine, events);
  const { outcomes, job } = await writeOrRehearse(ref, dryRun, async (write) => {
    const ids = clean.flatMap(({ id, alias }) => [id, alias]).filter((id) => id !== undefined);
    const erased = await erasedIds(write, ids);
    const stored = await eventsById(withExpired(write), ids);
    const held = new Map<string, Pick<EventRecord, "text" | "session"> | "expired">(
      stored.map((row) => [row.id, hasExpired(row, write.now) ? "expired" : row]),
    );
    const outcomes = clean.map(({ id: given, alias, text = "", session = null, time }, i): Outcome => {
      const problem = aheadOfClock(time, write.now);
      if (problem) return { problem };
      const id = alias !== undefined && (erased.has(alias) || held.has(alias)) ? alias : given;
      if (id === undefined) return "added";
      if (erased.has(id)) return "erased";
      const earlier = held.get(id);
      if (earlier === "expired") return earlier;
      if (!earlier) {
        held.set(id, { text, session });
        return "added";
      }
      // It may have been stored before redaction was turned on.
      return earlier.session === session && [text, events[i]?.text].includes(earlier.text) ? "existing" : idTaken(id);
    });
    if (dryRun) return { outcomes };
    const fresh = clean.filter((_, i) => outcomes[i] === "added");
    // Each call is a job of its own, so that no job grows with the file.
    return { outcomes, job: (await appendEvents(write, fresh, { learn: learn && { flush: "now" } })).job };
  });
  if (job) ref.engine.worker.expect(job);
  return outcomes;
}
