import type { BankConfig } from "../core/bank.ts";
import type { ClaimOp, Place } from "../core/claim.ts";
import type { ErrorCode } from "../core/errors.ts";
import type { EventType, Role } from "../core/event.ts";
import type { ExpiredQuote } from "../core/expired-quotes.ts";
import type { JobKind, JobOptions } from "../core/jobs.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { MemoryKind } from "../core/kinds.ts";
import type { Author, Rejection } from "../core/memory.ts";
import { defineTable, flag, integer, json, nullable, plain, type RecordOf, type RowOf, text, time } from "./columns.ts";
import type { KeyTables } from "./keys/tables.ts";
import type { MemoryBankTables } from "./memory-bank/tables.ts";
import type { SearchTables } from "./search/tables.ts";

/** A row's key or a link to one. An export names rows by their ids instead. */
const rowKey = { ...integer, userText: false, exported: false } as const;
const moment = { ...time, userText: false, exported: true } as const;
const optionalMoment = { ...moment, ...nullable(integer), isTime: true } as const;
const details = { ...json<JsonObject>(), userText: "details", exported: true } as const;

export const bankTable = defineTable({
  name: { ...text, userText: false, exported: false },
  /** All digits, and never reused. */
  id: { ...text, userText: false, exported: false },
  config: { ...json<BankConfig>(), userText: false, exported: true },
  /** Changes with every write of `config`. */
  configTag: { ...text, userText: false, exported: false },
  /** Fields that another API keeps and echoes. */
  annotations: { ...json<JsonObject>(), userText: false, exported: true },
  /** Hashes of the schemas that each profile has had, so that an old process cannot bring one back. */
  earlierSchemas: { ...json<Record<string, string[]>>(), userText: false, exported: true },
  /** When a process last took its turn at maintenance. */
  maintainedAt: { ...moment, exported: false },
  createdAt: { ...moment, exported: false },
  updatedAt: { ...moment, exported: false },
});

export type ProfileCopy = [schema: string, field: string, value: Json, expiresAt: number | null][];

/** Every write locks its scope's row first, so one scope's writes happen one after another. */
export const scopeTable = defineTable({
  pk: rowKey,
  bank: { ...text, userText: false, exported: false },
  /** The scope's canonical JSON. A key that does not start with `{` is internal, such as a collection's. */
  key: { ...text, userText: false, exported: false },
  /** Numbers events and the caller's claims in order of arrival. */
  sequence: { ...integer, userText: false, exported: true },
  /** The latest time that Ingat gave to an event or a claim that came with none. It is of this store's clocks, so no export holds it. */
  stampedAt: { ...moment, exported: false },
  /** Counts erasures, so that work in flight can tell that what it read may be gone. */
  erasures: { ...integer, userText: false, exported: false },
  /** A copy of the profile fields, so that reading a profile is one row. */
  profiles: { ...json<ProfileCopy>(), userText: "derived", exported: false },
  lease: { ...nullable(text), userText: false, exported: false },
  /** For a free lease, when it ended, so that scopes take turns. */
  leaseUntil: { ...moment, exported: false },
  createdAt: moment,
});

/** JSON's null is a payload too, so having none is undefined. */
const payload = {
  decode: (stored: string | null): Json | undefined => (stored === null ? undefined : JSON.parse(stored)),
  encode: (value: Json | undefined): string | null => JSON.stringify(value),
};

export const eventTable = defineTable({
  pk: rowKey,
  scopePk: rowKey,
  id: { ...text, userText: "name", exported: true },
  type: { ...plain<EventType>(), userText: false, exported: true },
  role: { ...plain<Role>(), userText: false, exported: true },
  text: { ...text, userText: "content", exported: true },
  payload: { ...payload, userText: "content", exported: true },
  metadata: { ...details, userText: "content" },
  session: { ...nullable(text), userText: "name", exported: true },
  position: { ...nullable(integer), userText: false, exported: true },
  speaker: { ...nullable(text), userText: "content", exported: true },
  time: moment,
  /** The time to show and export, when a wrong clock has left `time` good only for the order of events. */
  statedTime: { ...optionalMoment, exported: false },
  /** An export writes it as part of `time`. */
  utcOffset: { ...integer, userText: false, exported: false },
  sequence: { ...integer, userText: false, exported: true },
  /** The event that this one copies. Erasing that erases this. */
  originPk: { ...rowKey, ...nullable(integer) },
  /** False when the caller recorded it without learning. */
  learnable: { ...flag, userText: false, exported: "learn" },
  expiredQuotes: { ...nullable(json<ExpiredQuote[]>()), column: "spent", userText: false, exported: "spent" },
  /** An expired event keeps its id and loses its content, so that erasing it still reaches what came of it. */
  state: { ...plain<"active" | "archived" | "expired">(), userText: false, exported: true },
  /** The caller brought it back from the archive, so a new summary of its session leaves it active. */
  restored: { ...flag, userText: false, exported: true },
  recordedAt: moment,
  recalledAt: moment,
  expiresAt: optionalMoment,
});

export const sessionTable = defineTable({
  pk: rowKey,
  scopePk: rowKey,
  id: { ...text, userText: "name", exported: true },
  state: details,
  metadata: details,
  annotations: details,
  nextPosition: { ...integer, userText: false, exported: true },
  /** The rolling summary has read the turns before this position. */
  summarizedTo: { ...integer, userText: false, exported: true },
  /** Its summary is stored, and some turns wait to be learned before they are archived. */
  archiveDue: { ...flag, userText: false, exported: true },
  createdAt: moment,
  updatedAt: moment,
  endedAt: optionalMoment,
  expiresAt: optionalMoment,
});

export const memoryTable = defineTable({
  pk: rowKey,
  bank: { ...text, userText: false, exported: false },
  scopePk: rowKey,
  id: { ...text, userText: "name", exported: true },
  kind: { ...plain<MemoryKind>(), userText: false, exported: true },
  subject: { ...nullable(text), userText: "name", exported: true },
  field: { ...nullable(text), userText: "name", exported: true },
  /** The fold of its revisions. Null when deleted or retired. */
  value: { ...nullable(json<Json>()), userText: "derived", exported: false },
  text: { ...text, userText: "derived", exported: false },
  /** Of a fact's comparable text, to find its equal. */
  textHash: { ...nullable(text), userText: "derived", exported: false },
  topics: { ...json<string[]>(), userText: "details", exported: true },
  metadata: details,
  /** What is kept beside the value without a history, such as a procedure's outcomes. */
  annotations: details,
  saidAt: { ...moment, exported: false },
  happenedOn: { ...nullable(text), userText: "derived", exported: false },
  endsOn: { ...nullable(text), userText: "derived", exported: false },
  standing: { ...flag, column: "is_standing", userText: false, exported: false },
  cues: { ...json<string[]>(), userText: "derived", exported: false },
  /** It has no value because the user asked to have it forgotten, so it is not shown even as history. */
  forgotten: { ...flag, userText: false, exported: false },
  archived: { ...flag, userText: false, exported: true },
  /** Counts folds, so that work in flight can tell that it was edited. */
  version: { ...integer, userText: false, exported: true },
  /** Revisions said before this may have expired. */
  historyFrom: optionalMoment,
  createdAt: moment,
  updatedAt: moment,
  recalledAt: moment,
  expiresAt: optionalMoment,
});

export const revisionTable = defineTable({
  pk: rowKey,
  memoryPk: rowKey,
  id: { ...text, userText: false, exported: true },
  op: { ...plain<ClaimOp>(), userText: false, exported: true },
  fragment: { ...nullable(json<Json>()), userText: "content", exported: true },
  restates: { ...flag, userText: false, exported: true },
  amends: { ...flag, userText: false, exported: true },
  forgets: { ...flag, userText: false, exported: true },
  /** An attribute's claim that counts only while one of the facts among its sources holds. */
  ofFact: { ...flag, userText: false, exported: true },
  /** For a rollback, the place whose value it restores. Its `op` and `fragment` are then the fold's. */
  restores: { ...nullable(json<Place>()), userText: false, exported: true },
  /** The fold up to and including this claim. For `add` and `remove` it is not stored, or a list would be once per item. */
  value: { ...nullable(json<Json>()), userText: "derived", exported: false },
  /** Finds the earlier claims that set an equal value. Null until the claim has been folded. */
  valueHash: { ...nullable(text), userText: "derived", exported: false },
  /** Whether the present value rests on it. A quoted claim that does not hold marks its turn as outdated. */
  holds: { ...flag, column: "standing", userText: false, exported: false },
  context: { ...nullable(text), userText: "details", exported: true },
  saidAt: { ...moment, exported: "time" },
  sequence: { ...integer, userText: false, exported: true },
  ordinal: { ...integer, userText: false, exported: true },
  happenedOn: { ...nullable(text), userText: "name", exported: true },
  endsOn: { ...nullable(text), userText: "name", exported: true },
  standing: { ...nullable(flag), column: "is_standing", userText: false, exported: true },
  cues: { ...nullable(json<string[]>()), userText: "details", exported: true },
  jobId: { ...nullable(text), userText: false, exported: "job" },
  author: { ...json<Author>(), userText: false, exported: true },
  labels: { ...json<Record<string, string>>(), userText: "details", exported: true },
  createdAt: moment,
  expiresAt: optionalMoment,
});

/** What a revision came from: a quote (event and offsets), an event that a model saw, or another revision. */
export const sourceTable = defineTable({
  pk: rowKey,
  revisionPk: rowKey,
  eventPk: { ...rowKey, ...nullable(integer) },
  start: { ...nullable(integer), column: "quote_start", userText: false, exported: true },
  end: { ...nullable(integer), column: "quote_end", userText: false, exported: true },
  /** Which of a summary's points the quote supports. Format 1 did not say. */
  point: { ...nullable(integer), userText: false, exported: true },
  basisPk: { ...rowKey, ...nullable(integer) },
});

export const jobTable = defineTable({
  pk: rowKey,
  id: { ...text, userText: false, exported: true },
  scopePk: rowKey,
  kind: { ...plain<JobKind>(), userText: false, exported: true },
  /** Only its `metadata`, `labels` and `topics` are users' text. */
  options: { ...json<JobOptions>(), userText: "details", exported: true },
  /** Later events with the same batch key join this job. Null once it has started. */
  batch: { ...nullable(text), userText: "name", exported: true },
  size: { ...integer, userText: false, exported: false },
  errorCode: { ...nullable(plain<ErrorCode>()), userText: false, exported: true },
  /** A provider's message can echo an event. */
  error: { ...nullable(text), userText: "details", exported: false },
  /** Waits for its own trigger even when the queue is settled. */
  held: { ...flag, userText: false, exported: true },
  parked: { ...flag, userText: false, exported: true },
  attempts: { ...integer, userText: false, exported: true },
  createdAt: moment,
  dueAt: moment,
});

export const rejectionTable = defineTable({
  pk: rowKey,
  scopePk: rowKey,
  jobId: { ...text, userText: false, exported: false },
  detail: { ...json<Rejection>(), userText: "content", exported: false },
  createdAt: { ...moment, exported: false },
});

/** The key-value store. Nothing is derived from these rows but their search entries. */
export const itemTable = defineTable({
  pk: rowKey,
  scopePk: rowKey,
  /** A digest of the namespace and the key, which together can be too long for an index. */
  address: { ...text, userText: false, exported: false },
  namespace: { ...json<string[]>(), userText: "name", exported: true },
  key: { ...text, userText: "name", exported: true },
  value: { ...json<Json>(), userText: "content", exported: true },
  createdAt: moment,
  updatedAt: moment,
  expiresAt: optionalMoment,
  /** What a query is matched against. Empty keeps the item out of the search index. */
  text: { ...text, userText: "content", exported: true },
});

/** Its name is in its scope's key. */
export const collectionTable = defineTable({
  scopePk: rowKey,
  /** Null for the built-in index. */
  backend: { ...nullable(text), userText: false, exported: false },
  /** What the backend calls it. */
  location: { ...nullable(text), userText: false, exported: false },
  /** The id of the embedder whose vectors the backend holds. */
  embedder: { ...nullable(text), userText: false, exported: false },
});

export const documentTable = defineTable({
  pk: rowKey,
  scopePk: rowKey,
  id: { ...text, userText: "name", exported: true },
  title: { ...nullable(text), userText: "content", exported: true },
  format: { ...plain<"text" | "markdown" | "html">(), userText: false, exported: true },
  text: { ...text, userText: "content", exported: true },
  metadata: { ...details, userText: "content" },
  createdAt: moment,
  updatedAt: moment,
});

export const chunkTable = defineTable({
  pk: rowKey,
  documentPk: rowKey,
  /** A hash of its document's id and all that is indexed, so an unchanged chunk keeps its row and its vectors. */
  key: { ...text, userText: false, exported: false },
  heading: { ...text, userText: "content", exported: false },
  text: { ...text, userText: "content", exported: false },
});

const reference = { userText: false, exported: false } as const;

/** One item of a bank's feed. It outlives its scope, so it keeps only hashes of that. */
export const changeTable = defineTable({
  pk: rowKey,
  bank: { ...text, ...reference },
  /** Its place in the feed. See `placeChanges` for when it is null. */
  position: { ...nullable(integer), ...reference },
  type: { ...plain<"learned" | "edited" | "deleted" | "expired" | "erased">(), ...reference },
  kind: { ...plain<MemoryKind | "events" | "scope">(), ...reference },
  memoryId: { ...nullable(text), ...reference },
  profile: { ...nullable(text), ...reference },
  field: { ...nullable(text), ...reference },
  events: { ...nullable(integer), ...reference },
  scopePk: rowKey,
  scopeId: { ...text, ...reference },
  /** A hash of each of the scope's pairs. */
  pairs: { ...text, ...reference },
  createdAt: { ...time, ...reference },
});

/** How far one endpoint has got through one bank's feed. Its address and secret stay with whoever delivers. */
export const webhookTable = defineTable({
  bank: { ...text, ...reference },
  /** A hash of the address, whose path can be a secret. */
  id: { ...text, ...reference },
  origin: { ...text, ...reference },
  /** Of the last change that the endpoint accepted. */
  position: { ...integer, ...reference },
  /** Failures since then. */
  attempts: { ...integer, ...reference },
  error: { ...nullable(text), ...reference },
  /** Nobody delivers before this: it is the end of a backoff, or of a delivering process's lease. */
  dueAt: { ...time, ...reference },
});

/** Which keys with a scope limit may read a collection: those whose limit has all the pairs of one of `readers`. */
export const collectionReaderTable = defineTable({
  scopePk: rowKey,
  readers: { ...json<Record<string, string>[]>(), ...reference },
});

export interface Tables extends SearchTables, MemoryBankTables, KeyTables {
  migrations: { version: number; applied_at: number };
  banks: RowOf<typeof bankTable>;
  scopes: RowOf<typeof scopeTable>;
  scope_pairs: { scope_pk: number; pair: string };
  events: RowOf<typeof eventTable>;
  sessions: RowOf<typeof sessionTable>;
  memories: RowOf<typeof memoryTable>;
  revisions: RowOf<typeof revisionTable>;
  sources: RowOf<typeof sourceTable>;
  tombstones: { bank: string; hash: string; erased_at: number | null };
  pending_upgrades: { scope_pk: number };
  jobs: RowOf<typeof jobTable>;
  job_events: { job_pk: number; event_pk: number };
  rejections: RowOf<typeof rejectionTable>;
  usage: { bank: string; model: string; calls: number; input_tokens: number; output_tokens: number };
  scope_usage: { scope_pk: number; model: string; calls: number; input_tokens: number; output_tokens: number };
  /** All that there have been: `rejections` keeps only the newest. */
  rejection_counts: { bank: string; total: number };
  changes: RowOf<typeof changeTable>;
  /** `head` is the last position given to a change, and `pruned` the last one removed. */
  feeds: { bank: string; head: number; pruned: number };
  webhooks: RowOf<typeof webhookTable>;
  collection_readers: RowOf<typeof collectionReaderTable>;
  items: RowOf<typeof itemTable>;
  collections: RowOf<typeof collectionTable>;
  documents: RowOf<typeof documentTable>;
  chunks: RowOf<typeof chunkTable>;
}

export interface BankRecord extends RecordOf<typeof bankTable> {}
export interface ScopeRecord extends RecordOf<typeof scopeTable> {}
export interface EventRecord extends RecordOf<typeof eventTable> {}
export interface SessionRecord extends RecordOf<typeof sessionTable> {}
export interface MemoryRecord extends RecordOf<typeof memoryTable> {}
export interface RevisionRecord extends RecordOf<typeof revisionTable> {}
export interface SourceRecord extends RecordOf<typeof sourceTable> {}
export interface JobRecord extends RecordOf<typeof jobTable> {}
export interface ItemRecord extends RecordOf<typeof itemTable> {}
export type CollectionRecord = RecordOf<typeof collectionTable> & { name: string };
export interface DocumentRecord extends RecordOf<typeof documentTable> {}
export interface ChunkRecord extends RecordOf<typeof chunkTable> {}
export type ChangeRecord = RecordOf<typeof changeTable>;
export type WebhookRecord = RecordOf<typeof webhookTable>;
