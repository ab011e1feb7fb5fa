import type { EventType, Role } from "../core/event.ts";
import type { JsonObject } from "../core/json.ts";
import { facets } from "./facets.ts";
import { slotOf } from "./postings.ts";
import { type EntryKind, entryKinds } from "./record.ts";
import type { Shelf } from "./shelf.ts";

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

/** What a slot is to one search. A `hidden` entry is live, but the filter leaves it out. */
export const standing = { gone: 0, hidden: 1, eligible: 2 } as const;

const documentBit = 1 << entryKinds.indexOf("document");

export function markSlots(shelf: Shelf, filter: Filter, now: number, marks: Uint8Array): void {
  const { size, kindBit, time, expiresAt, sourcePk } = shelf;
  const wanted = filter.kinds.reduce((bits, kind) => bits | (1 << entryKinds.indexOf(kind)), 0);
  for (let slot = 0; slot < size; slot++) {
    const bit = kindBit[slot] as number;
    marks[slot] = bit & wanted ? 2 : bit ? 1 : 0;
  }
  if (shelf.firstExpiry <= now) {
    for (let slot = 1; slot < size; slot++) if ((expiresAt[slot] as number) <= now) marks[slot] = standing.gone;
  }

  const keep = (test: (slot: number) => boolean) => {
    for (let slot = 1; slot < size; slot++) {
      if (marks[slot] === standing.eligible && !test(slot)) marks[slot] = standing.hidden;
    }
  };
  const byFacet = (anyOf: number[], present: 0 | 1) => {
    const has = slotsWith(shelf, anyOf);
    keep((slot) => has[slot] === present);
  };
  const { since, until, types, session, excludeSession, excludeRole, metadata = {}, pks } = filter;
  if (since !== undefined) keep((slot) => (time[slot] as number) >= since || kindBit[slot] === documentBit);
  if (until !== undefined) keep((slot) => (time[slot] as number) < until);
  if (pks) keep((slot) => pks.has(sourcePk[slot] as number));
  if (types) byFacet(types.map(facets.type), 1);
  if (session !== undefined) byFacet([facets.session(session)], 1);
  if (excludeSession !== undefined) byFacet([facets.session(excludeSession)], 0);
  if (excludeRole) byFacet([facets.role(excludeRole)], 0);
  for (const pair of facets.metadata(metadata)) byFacet([pair], 1);
}

function slotsWith({ postings, size }: Shelf, anyOf: number[]): Uint8Array {
  const has = new Uint8Array(size);
  for (const facet of anyOf) for (const posting of postings.of(facet)) has[slotOf(posting)] = 1;
  return has;
}
