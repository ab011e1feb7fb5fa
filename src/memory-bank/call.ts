import type { BankConfig } from "../core/bank.ts";
import { type Access, authorize, type Grant, permits } from "../core/grant.ts";
import type { JsonObject } from "../core/json.ts";
import type { Scope } from "../core/scope.ts";
import type { Engine, ScopeRef } from "../engine/engine.ts";
import { findBankByEither } from "../store/memory-bank/banks.ts";
import type { BankRecord } from "../store/tables.ts";
import type { GoogleConfig } from "./format/config-shape.ts";
import { notFound } from "./format/errors.ts";
import type { ResourcePath } from "./format/path.ts";

/** How long a request waits for learning. */
export interface Waits {
  /** Before a generate answers with an operation that is still running. */
  generateMs: number;
  pollMs: number;
  /** For some other process to take up work, when this one has no model. */
  workerMs: number;
}

export const defaultWaits: Waits = { generateMs: 10_000, pollMs: 1000, workerMs: 3000 };

export interface Call {
  engine: Engine;
  grant: Grant;
  access: Access;
  path: ResourcePath;
  query: Record<string, string>;
  body: JsonObject;
  waits: Waits;
}

/** What a bank keeps only to echo. */
export interface BankNotes {
  /** The `projects/…/locations/…` that it was made under. */
  location?: string;
  displayName?: string;
  description?: string;
  labels?: Record<string, string>;
  encryptionSpec?: JsonObject;
  config?: GoogleConfig;
}

/** A call under one bank, which its key may use in this way. */
export interface BankCall extends Call {
  bank: string;
  row: BankRecord;
  config: BankConfig;
  notes: BankNotes;
  /** The bank's full name, in the collection that the request used. */
  name: string;
}

export const defaultLocation = "projects/ingat/locations/local";

export function notesOf(row: BankRecord): BankNotes {
  return (row.annotations.memoryBank ?? {}) as BankNotes;
}

export function onBank(call: Call, row: BankRecord): BankCall {
  const notes = notesOf(row);
  const name = `${notes.location ?? defaultLocation}/${call.path.collection}/${row.id}`;
  return { ...call, bank: row.name, row, config: row.config, notes, name };
}

/** To a key that is limited to one bank, another bank and no bank look the same. */
export async function enterBank(call: Call): Promise<BankCall> {
  const { engine, grant, access, path } = call;
  const [given = ""] = path.ids;
  const row = await findBankByEither(engine.store.db, given);
  authorize(grant, { access, bank: row?.name ?? given, scope: grant.scope });
  if (!row) throw notFound(`memory bank "${given}"`);
  engine.worker.serve(row.name);
  return onBank(call, row);
}

/** The one way to a scope's data. */
export function enterScope({ engine, grant, access, bank }: BankCall, scope: Scope): ScopeRef {
  authorize(grant, { access, bank, scope });
  return { engine, bank, scope };
}

/** What is found by id in a scope out of reach must look like nothing. */
export function reaches({ grant, bank }: BankCall, scope: Scope): boolean {
  return permits(grant, { access: "read", bank, scope });
}

/** The pairs that a list across scopes is held to. */
export function keyLimits({ grant }: Call): Scope[] {
  return grant.scope ? [grant.scope] : [];
}
