import type { EventType, Role } from "../core/event.ts";
import type { JsonObject } from "../core/json.ts";
import { dateFacets, facets } from "./facets.ts";
import { type Analysis, analyseText } from "./text/analyse.ts";
import { hashText } from "./text/hash.ts";
import { wordsOf } from "./text/words.ts";

/** Records hold a kind's place in this list, so new ones go at the end. */
export const entryKinds = ["event", "fact", "profile", "entity", "procedure", "summary", "document", "item"] as const;
export type EntryKind = (typeof entryKinds)[number];
export const kindBits = Object.fromEntries(entryKinds.map((kind, i) => [kind, 1 << i])) as Record<EntryKind, number>;

/** Something to be found, whatever table it lives in. */
export interface Entry {
  kind: EntryKind;
  /** Its key in its own table. */
  pk: number;
  /** What is analysed and embedded. */
  text: string;
  time: number;
  /** In minutes. With it, a query that names a date favours the entries of that date. */
  utcOffset?: number;
  expiresAt?: number | null;
  archived?: boolean;
  /** Multiplies what its words and meaning score. Default 1. */
  weight?: number;
  metadata?: JsonObject;
  type?: EventType;
  role?: Role;
  speaker?: string | null;
  session?: string | null;
  /** Its place in the session. Entries with one lend their words and meaning to those around them. */
  position?: number | null;
}

/** Byte offsets in a record, which is little-endian. The facets follow, then the terms, then their tallies. */
export const field = {
  analyser: 0,
  words: 4,
  termCount: 8,
  facetCount: 12,
  sourcePk: 16,
  time: 24,
  expiresAt: 32,
  /** A hash of the session, or 0 for an entry with no position. */
  thread: 40,
  position: 48,
  speaker: 52,
  weight: 56,
  kind: 60,
  /** 1 for what an assistant, a tool or the system wrote. */
  generated: 61,
  traits: 62,
  facets: 63,
} as const;

export function encodeRecord(entry: Entry): Uint8Array {
  const marks = facetsOf(entry);
  const head = new DataView(new ArrayBuffer(field.facets + 4 * marks.length));
  head.setUint32(field.facetCount, marks.length, true);
  head.setFloat64(field.sourcePk, entry.pk, true);
  head.setFloat64(field.time, entry.time, true);
  head.setFloat64(field.expiresAt, entry.expiresAt ?? Number.POSITIVE_INFINITY, true);
  if (typeof entry.position === "number" && entry.session) {
    head.setFloat64(field.thread, hashText(entry.session) * 2 ** 20 + (facets.session(entry.session) >>> 12), true);
    head.setUint32(field.position, entry.position, true);
  }
  if (entry.speaker) head.setInt32(field.speaker, hashText(entry.speaker), true);
  head.setFloat32(field.weight, entry.weight ?? 1, true);
  head.setUint8(field.kind, entryKinds.indexOf(entry.kind));
  head.setUint8(field.generated, Number(entry.role !== undefined && entry.role !== "user"));
  for (const [i, mark] of marks.entries()) head.setInt32(field.facets + 4 * i, mark, true);
  return withTerms(new Uint8Array(head.buffer), analyseText(entry.text));
}

/** The same record with the terms that today's analyser finds. */
export function reanalysed(record: Uint8Array, text: string): Uint8Array {
  return withTerms(record.subarray(0, termsOffset(viewOf(record), 0)), analyseText(text));
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function recordLength(records: DataView, at: number): number {
  return termsOffset(records, at) + 5 * records.getUint32(at + field.termCount, true);
}

function termsOffset(records: DataView, at: number): number {
  return field.facets + 4 * records.getUint32(at + field.facetCount, true);
}

function withTerms(head: Uint8Array, { analyser, words, traits, terms }: Analysis): Uint8Array {
  const record = new Uint8Array(head.length + 5 * terms.size);
  record.set(head);
  const view = viewOf(record);
  view.setUint32(field.analyser, analyser, true);
  view.setUint32(field.words, words, true);
  view.setUint8(field.traits, traits);
  view.setUint32(field.termCount, terms.size, true);
  let i = 0;
  for (const [term, tally] of terms) {
    view.setInt32(head.length + 4 * i, term, true);
    view.setUint8(head.length + 4 * terms.size + i++, tally);
  }
  return record;
}

function facetsOf({ metadata = {}, type, role, session, speaker, time, utcOffset }: Entry): number[] {
  return [
    ...facets.metadata(metadata),
    ...(type ? [facets.type(type)] : []),
    ...(role ? [facets.role(role)] : []),
    ...(session ? [facets.session(session)] : []),
    ...new Set(wordsOf(speaker ?? "").map(facets.speaker)),
    ...(utcOffset === undefined ? [] : dateFacets(time + utcOffset * 60_000)),
  ];
}
