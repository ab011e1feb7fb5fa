import type { Generated, Selectable } from "kysely";
import type { ClaimOp } from "../core/claim.ts";
import type { ErrorCode } from "../core/errors.ts";
import type { EventType, Role } from "../core/event.ts";
import type { MemoryKind } from "../core/memory.ts";
import type { KeyTables } from "./keys/tables.ts";
import type { KnowledgeTables } from "./knowledge/tables.ts";
import type { MemoryBankTables } from "./memory-bank/tables.ts";
import type { SearchTables } from "./search/tables.ts";
import type { ValueTables } from "./values/tables.ts";

// Both stores hold the same plain values: times are milliseconds, flags are 0 or 1, and JSON is text,
// which keeps key order and escapes that jsonb refuses.
type JsonText = string;
export type Flag = 0 | 1;

interface Banks {
  name: string;
  /** All digits, and never reused. */
  id: string;
  config: JsonText;
  /** Changes with every write of `config`. */
  config_tag: string;
  /** Hashes of the schemas that each profile has had, so that an old process cannot bring one back. */
  earlier_schemas: JsonText;
  /** Fields that another API keeps and echoes. */
  annotations: JsonText;
  /** When a process last took its turn at maintenance. */
  maintained_at: Generated<number>;
  created_at: number;
  updated_at: number;
}

/** Every write locks its scope's row first, so one scope's writes happen one after another. */
interface Scopes {
  pk: Generated<number>;
  bank: string;
  /** The scope's canonical JSON. A key that does not start with `{` is internal, such as a collection's. */
  key: string;
  /** Numbers events and the caller's claims in order of arrival. */
  sequence: Generated<number>;
  /** Counts erasures, so that work in flight can tell that what it read may be gone. */
  erasures: Generated<number>;
  /** A copy of the profile fields, so that reading a profile is one row. */
  profiles: Generated<JsonText>;
  lease: string | null;
  /** For a free lease, when it ended, so that scopes take turns. */
  lease_until: Generated<number>;
  created_at: number;
}

interface ScopePairs {
  scope_pk: number;
  pair: JsonText;
}

interface Events {
  pk: Generated<number>;
  scope_pk: number;
  id: string;
  sequence: number;
  type: EventType;
  role: Role;
  speaker: string | null;
  text: string;
  payload: JsonText | null;
  metadata: JsonText;
  session: string | null;
  position: number | null;
  time: number;
  utc_offset: number;
  /** The event that this one copies. Erasing that erases this. */
  origin_pk: number | null;
  /** 0 when the caller recorded it without learning. */
  learnable: Flag;
  /** Where claims that have expired quoted it. */
  spent: JsonText | null;
  /** An expired event keeps its id and loses its content, so that erasing it still reaches what came of it. */
  state: "active" | "archived" | "expired";
  recorded_at: number;
  recalled_at: number;
  expires_at: number | null;
}

interface Sessions {
  pk: Generated<number>;
  scope_pk: number;
  id: string;
  state: JsonText;
  metadata: JsonText;
  annotations: JsonText;
  next_position: number;
  /** The rolling summary has read the turns before this position. */
  summarized_to: Generated<number>;
  /** Its summary is stored, and some turns wait to be learned before they are archived. */
  archive_due: Generated<Flag>;
  created_at: number;
  updated_at: number;
  ended_at: number | null;
  expires_at: number | null;
}

interface Memories {
  pk: Generated<number>;
  bank: string;
  scope_pk: number;
  id: string;
  kind: MemoryKind;
  subject: string | null;
  field: string | null;
  /** The fold of its revisions. Null when deleted or retired. */
  value: JsonText | null;
  text: string;
  /** Of a fact's comparable text, to find its equal. */
  text_hash: string | null;
  topics: JsonText;
  metadata: JsonText;
  /** What is kept beside the value without a history, such as a procedure's outcomes. */
  annotations: JsonText;
  said_at: number;
  happened_on: string | null;
  /** Counts folds, so that work in flight can tell that it was edited. */
  version: number;
  /** Revisions said before this may have expired. */
  history_from: number | null;
  archived: Flag;
  created_at: number;
  updated_at: number;
  recalled_at: number;
  expires_at: number | null;
}

interface Revisions {
  pk: Generated<number>;
  memory_pk: number;
  id: string;
  op: ClaimOp;
  fragment: JsonText | null;
  restates: Flag;
  /** For a rollback, the place whose value it restores. Its `op` and `fragment` are then the fold's. */
  restores: JsonText | null;
  /** The fold up to and including this claim. */
  value: JsonText | null;
  /** Whether the present value rests on it. A quoted claim that does not stand marks its turn as outdated. */
  standing: Flag;
  context: string | null;
  said_at: number;
  sequence: number;
  ordinal: number;
  happened_on: string | null;
  author: JsonText;
  labels: JsonText;
  job_id: string | null;
  created_at: number;
  expires_at: number | null;
}

/** What a revision came from: a quote (event and offsets), an event that a model saw, or another revision. */
interface Sources {
  pk: Generated<number>;
  revision_pk: number;
  event_pk: number | null;
  quote_start: number | null;
  quote_end: number | null;
  basis_pk: number | null;
}

interface Tombstones {
  bank: string;
  hash: string;
}

interface Jobs {
  pk: Generated<number>;
  id: string;
  scope_pk: number;
  kind: string;
  /** Later events with the same batch key join this job. Null once it has started. */
  batch: string | null;
  options: JsonText;
  size: number;
  /** Waits for its own trigger even when the queue is settled. */
  held: Flag;
  parked: Flag;
  due_at: number;
  attempts: number;
  error_code: ErrorCode | null;
  error: string | null;
  created_at: number;
}

interface JobEvents {
  job_pk: number;
  event_pk: number;
}

interface Rejections {
  pk: Generated<number>;
  scope_pk: number;
  job_id: string;
  detail: JsonText;
  created_at: number;
}

interface Usage {
  bank: string;
  model: string;
  calls: number;
  input_tokens: number;
  output_tokens: number;
}

export interface Tables extends SearchTables, MemoryBankTables, KeyTables, ValueTables, KnowledgeTables {
  migrations: { version: number; applied_at: number };
  banks: Banks;
  scopes: Scopes;
  scope_pairs: ScopePairs;
  events: Events;
  sessions: Sessions;
  memories: Memories;
  revisions: Revisions;
  sources: Sources;
  tombstones: Tombstones;
  jobs: Jobs;
  job_events: JobEvents;
  rejections: Rejections;
  usage: Usage;
}

export type BankRow = Selectable<Banks>;
export type ScopeRow = Selectable<Scopes>;
export type EventRow = Selectable<Events>;
export type SessionRow = Selectable<Sessions>;
export type MemoryRow = Selectable<Memories>;
export type RevisionRow = Selectable<Revisions>;
export type SourceRow = Selectable<Sources>;
export type JobRow = Selectable<Jobs>;
