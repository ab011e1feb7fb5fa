import type { Clock, EmbedderRuntime, Model } from "../core/contracts.ts";
import type { IngatError } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";
import type { KnowledgeBackend } from "../knowledge/backend.ts";
import type { Store } from "../store/store.ts";
import type { Bank } from "./banks.ts";
import type { Worker } from "./queue/worker.ts";
import type { SearchIndex } from "./search/search-index.ts";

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
  /** Parsed configurations by bank name. Each use checks the stored tag. */
  readonly banks: Map<string, Bank>;
  /** Runs on all content before it is stored, embedded or sent to a model. */
  readonly redact: ((text: string) => Promise<string>) | undefined;
  /** Tells the caller of a failure that no call of theirs is waiting for. Never throws. */
  report(error: IngatError): void;
}

export interface BankRef {
  engine: Engine;
  bank: string;
  signal?: AbortSignal;
}

export interface ScopeRef extends BankRef {
  scope: Scope;
}
