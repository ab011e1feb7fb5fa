import type { EventType, Role } from "../core/event.ts";
import type { JsonObject } from "../core/json.ts";
import { facets } from "./facets.ts";
import { entryOf } from "./postings.ts";
import { type EntryKind, kindBits } from "./record.ts";
import type { ScopeIndex } from "./scope-index.ts";

/** Which entries may be returned. Those left out still count in term statistics and as neighbours. */
export interface Filter {
  kinds: readonly EntryKind[];
  /** From this time on. A document has no time of its own, and passes. */
  since?: number;
  /** Before this time. */
  until?: number;
  types?: readonly EventType[];
  session?: string;
  excludeSession?: string;
  excludeRole?: Role;
  /** Matched by a 32-bit hash, so check the rows that come back. */
  metadata?: JsonObject;
  /** Only the entries with these keys in their own table. */
  pks?: ReadonlySet<number>;
}

/** Whether one search may return an entry. A `hidden` one is live, but the filter leaves it out. */
export const visibility = { gone: 0, hidden: 1, eligible: 2 } as const;

export function markEntries(index: ScopeIndex, filter: Filter, now: number, marks: Uint8Array): void {
  const { size, kindBit, time, expiresAt, sourcePk } = index;
  const wanted = filter.kinds.reduce((bits, kind) => bits | kindBits[kind], 0);
  for (let entry = 0; entry < size; entry++) {
    const bit = kindBit[entry] as number;
    marks[entry] = bit & wanted ? 2 : bit ? 1 : 0;
  }
  if (index.firstExpiry <= now) {
    for (let entry = 1; entry < size; entry++) if ((expiresAt[entry] as number) <= now) marks[entry] = visibility.gone;
  }

  const keep = (test: (entry: number) => boolean) => {
    for (let entry = 1; entry < size; entry++) {
      if (marks[entry] === visibility.eligible && !test(entry)) marks[entry] = visibility.hidden;
    }
  };
  const byFacet = (anyOf: number[], present: 0 | 1) => {
    const has = entriesWith(index, anyOf);
    keep((entry) => has[entry] === present);
  };
  const { since, until, types, session, excludeSession, excludeRole, metadata = {}, pks } = filter;
  if (since !== undefined) keep((entry) => (time[entry] as number) >= since || kindBit[entry] === kindBits.document);
  if (until !== undefined) keep((entry) => (time[entry] as number) < until);
  if (pks) keep((entry) => pks.has(sourcePk[entry] as number));
  if (types) byFacet(types.map(facets.type), 1);
  if (session !== undefined) byFacet([facets.session(session)], 1);
  if (excludeSession !== undefined) byFacet([facets.session(excludeSession)], 0);
  if (excludeRole) byFacet([facets.role(excludeRole)], 0);
  for (const pair of facets.metadata(metadata)) byFacet([pair], 1);
}

function entriesWith({ postings, size }: ScopeIndex, anyOf: number[]): Uint8Array {
  const has = new Uint8Array(size);
  for (const facet of anyOf) for (const posting of postings.of(facet)) has[entryOf(posting)] = 1;
  return has;
}
