import type { BankConfig } from "../../core/bank.ts";
import type { IngatError } from "../../core/errors.ts";
import type { Scope } from "../../core/scope.ts";
import type { BankInfo } from "../../engine/banks.ts";
import type { ChangePage } from "../../engine/changes.ts";
import type { Backlog, Status } from "../../engine/queue/status.ts";
import type { MaintenanceReport } from "../../engine/retention/maintain.ts";
import type { Receipt } from "../../engine/retention/receipt.ts";
import type { Hit } from "../../recall/hit.ts";
import { type Call, callsTo, type OptionsOf, type Transport } from "../transport.ts";
import { Knowledge } from "./knowledge.ts";
import { type AnySchemas, asProfileConfigs, type ProfileSchemas } from "./schemas.ts";
import { ScopedMemory, type ScopeOptions } from "./scoped-memory.ts";
import {
  type ExportOptions,
  type ExportRecord,
  exportRecords,
  type ImportOptions,
  type ImportReport,
  type ImportSource,
  importRecords,
} from "./transfer.ts";

/** One bank of a store. */
export class Memory<Schemas extends ProfileSchemas = AnySchemas> {
  /** The bank's name. */
  readonly bank: string;
  readonly banks: Banks;
  readonly knowledge: Knowledge;
  /** Passes a failure to `onError`. */
  readonly report: (error: IngatError) => void;
  readonly #transport: Transport;
  readonly #call: Call;

  constructor(transport: Transport, bank: string) {
    this.bank = bank;
    this.report = transport.report;
    this.#transport = transport;
    this.#call = callsTo(transport, bank);
    this.knowledge = new Knowledge(this.#call);
    this.banks = new Banks(transport, bank);
  }

  /** One user's, agent's or project's memory. It costs nothing to make. */
  scope(scope: Scope, options?: ScopeOptions): ScopedMemory<Schemas> {
    return new ScopedMemory(this.#transport, this.bank, scope, options);
  }

  scopes(options: OptionsOf<"scopes"> = {}): Promise<Scope[]> {
    return this.#call("scopes", options);
  }

  /** Erases a person (every scope `containing` these keys and values), or a piece of `text` wherever it occurs. */
  forget(options: OptionsOf<"scopes.forget">): Promise<Receipt> {
    return this.#call("scopes.forget", options);
  }

  /** The best hits of every scope that has the pairs in `containing`. Each hit names its scope. */
  search(query: OptionsOf<"scopes.search">["query"], options: OptionsOf<"scopes.search", "query">): Promise<Hit[]> {
    return this.#call("scopes.search", { ...options, query });
  }

  /** What was learned, edited, deleted, expired or erased, oldest first. Pass `next` as the `cursor` to follow it. */
  changes(options: OptionsOf<"changes"> = {}): Promise<ChangePage> {
    return this.#call("changes", options);
  }

  /** Runs queued work until none can run now. Failures go to `onError`. */
  settle(options: OptionsOf<"settle"> = {}): Promise<Backlog> {
    return this.#call("settle", options);
  }

  /** Pending and failed work, rejected claims and token use. */
  status(options: OptionsOf<"status"> = {}): Promise<Status> {
    return this.#call("status", options);
  }

  /** Resumes failed jobs. */
  retry(options: OptionsOf<"retry"> = {}): Promise<{ jobs: number }> {
    return this.#call("retry", options);
  }

  /** Queues stored events to be learned again: to fill new profile fields or, with `redo`, everything. */
  relearn(options: OptionsOf<"relearn"> = {}): Promise<{ scopes: number; events: number }> {
    return this.#call("relearn", options);
  }

  /** Ends idle sessions, removes what has expired and archives what is old, once. The worker also does this hourly. */
  maintain(options: OptionsOf<"maintain"> = {}): Promise<MaintenanceReport> {
    return this.#call("maintain", options);
  }

  /** The bank, a scope or a person, as records to write one to a line. */
  export(options: ExportOptions = {}): AsyncIterable<ExportRecord> {
    return exportRecords(this.#transport, this.bank, options);
  }

  /** Reads a file, or the records of an export. Running it twice adds nothing. */
  import(source: ImportSource, options: ImportOptions = {}): Promise<ImportReport> {
    return importRecords(this.#transport, this.bank, source, options);
  }

  config(): Promise<BankConfig> {
    return this.#call("config", {});
  }

  /** Changes the stored configuration. What is left out stays; a null resets a setting or removes a schema. */
  async configure(
    change: OptionsOf<"configure", "profiles"> & { profiles?: Record<string, ProfileSchemas[string] | null> },
  ): Promise<BankConfig> {
    return this.#call("configure", { ...change, profiles: change?.profiles && asProfileConfigs(change.profiles) });
  }

  /** Stops background work and closes the store, for every bank opened from it. Queued work stays queued. */
  close(): Promise<void> {
    return this.#transport.close();
  }
}

/** The other banks of the same store. */
export class Banks {
  readonly #transport: Transport;
  readonly #home: string;

  constructor(transport: Transport, home: string) {
    this.#transport = transport;
    this.#home = home;
  }

  list(): Promise<BankInfo[]> {
    return callsTo(this.#transport, this.#home)("banks.list", {});
  }

  /** Makes the bank if it is new. */
  async open<Schemas extends ProfileSchemas = ProfileSchemas>(
    name: string,
    { profiles }: { profiles?: Schemas } = {},
  ): Promise<Memory<Schemas>> {
    await callsTo(this.#transport, name)("open", { profiles: asProfileConfigs(profiles ?? {}) });
    return new Memory(this.#transport, name);
  }

  /** Erases a bank and everything in it, for good. */
  async delete(name: string): Promise<void> {
    await callsTo(this.#transport, name)("banks.delete", {});
  }
}
