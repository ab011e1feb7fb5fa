import { digest } from "../core/ids.ts";
import { canonicalJson } from "../core/json.ts";
import type { LearnOptions } from "../core/learn-options.ts";
import type { NewEvent } from "../engine/write/record.ts";

/**
 * ADK for JavaScript sends the whole conversation each time, with no ids. So each event gets one from all that led up to it,
 * and what was stored or erased before is not stored again. A user may well repeat an opening, so that goes by its reply too,
 * and a call with no reply is always new.
 */
export function withConversationIds(events: NewEvent[], { metadata, topics, consolidate }: LearnOptions): NewEvent[] {
  const reply = events.find(({ role }) => role === "assistant");
  if (!reply || !events.some(({ role }) => role === "user")) return events;
  const contentOf = ({ role, text, payload, time }: NewEvent) => canonicalJson({ role, text, payload, time: time?.ms });
  let soFar = digest(canonicalJson({ metadata, topics, consolidate }), contentOf(reply));
  return events.map((event) => {
    soFar = digest(soFar, contentOf(event));
    return { ...event, id: event.id ?? soFar };
  });
}
