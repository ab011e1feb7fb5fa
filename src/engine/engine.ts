import type { BankConfig } from "../core/bank.ts";
import type { Clock, EmbedderRuntime, Model } from "../core/contracts.ts";
import type { IngatError } from "../core/errors.ts";
import type { ProfileSchema } from "../core/profile-schema.ts";
import type { Scope } from "../core/scope.ts";
import type { Redact } from "../core/secrets.ts";
import type { KnowledgeBackend } from "../knowledge/backend.ts";
import type { QueuePart } from "../store/jobs.ts";
import type { Store } from "../store/store.ts";
import type { JobRecord } from "../store/tables.ts";
import type { SearchIndex } from "./search-index.ts";

/** The parts that every engine function works with. One engine serves every bank of its store. */
export interface Engine {
  readonly store: Store;
  readonly clock: Clock;
  readonly model: Model | undefined;
  readonly embedder: EmbedderRuntime | undefined;
  readonly index: SearchIndex;
  readonly worker: Worker;
  /** Where new collections are searched, when not in the store. */
  readonly knowledge: KnowledgeBackend | undefined;
  /** Compiled configurations by bank name. Each use checks the stored tag. */
  readonly banks: Map<string, Bank>;
  /** Runs on all content before it is stored, embedded or sent to a model. */
  readonly redact: Redact | undefined;
  /** Tells the caller of a failure that no call of theirs is waiting for. Never throws. */
  report(error: IngatError): void;
}

export interface Bank {
  tag: string;
  config: BankConfig;
  profiles: ReadonlyMap<string, ProfileSchema & { scopeKeys?: string[] }>;
}

/** Runs queued jobs: on a timer once started, and whenever a caller waits for them. */
export interface Worker {
  /** Adds a bank to those that it works for. */
  serve(bank: string): void;
  /** Undefined means all. */
  servedBanks(): string[] | undefined;
  /** A job has been queued: look for work when it falls due, rather than at the next poll. */
  expect(job: Pick<JobRecord, "dueAt">): void;
  /** Ends a pause that the model asked for, and looks for work now. */
  resume(): void;
  /** Repeats a chore until the worker closes. Its failures are reported. */
  every(ms: number, chore: (signal: AbortSignal, banks: string[] | undefined) => Promise<void>): void;
  /** Runs queued work until none can run now. Batches are flushed; a job that waits to be retried is not hurried. */
  settle(part: QueuePart & { banks: string[] }, signal?: AbortSignal): Promise<void>;
  /** Waits for one scope's jobs, running them here unless another process is. Rejects when one of them fails. */
  finish(jobs: JobRecord[], signal?: AbortSignal): Promise<void>;
  /** Stops work in flight. Its jobs stay queued, and their leases are free at once. */
  close(): Promise<void>;
}

export interface BankRef {
  engine: Engine;
  bank: string;
  signal?: AbortSignal;
}

export interface ScopeRef extends BankRef {
  scope: Scope;
}
