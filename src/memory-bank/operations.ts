import { digest, newId } from "../core/ids.ts";
import { scopeKey } from "../core/scope.ts";
import { dayMs } from "../core/time.ts";
import { deleteOperationsBefore, insertOperation } from "../store/memory-bank/operations.ts";
import type { BankCall, Call } from "./call.ts";

/** What an operation did, by reference. */
export type Outcome =
  { kind: "bank" | "memory" | "session" | "delete" | "rollback" } | { kind: "purge"; count: number } | LearningOutcome;

export interface LearningOutcome {
  kind: "learning";
  jobs: string[];
  /** The ids of memories that the same events had given before. */
  known: string[];
}

export interface Operation {
  name: string;
  done?: true;
  response?: object;
  error?: { code: number; message: string };
}

const keptMs = 30 * dayMs;

const responseTypes = {
  // No published client knows a type for a `memoryBanks` resource, and none checks it.
  bank: "google.cloud.aiplatform.v1beta1.ReasoningEngine",
  memory: "google.cloud.aiplatform.v1beta1.Memory",
  session: "google.cloud.aiplatform.v1beta1.Session",
  learning: "google.cloud.aiplatform.v1beta1.GenerateMemoriesResponse",
  purge: "google.cloud.aiplatform.v1beta1.PurgeMemoriesResponse",
  delete: "google.protobuf.Empty",
  rollback: "google.protobuf.Empty",
} satisfies Record<Outcome["kind"], string>;

export function finished(name: string, kind: Outcome["kind"], response: object = {}): Operation {
  return { name, done: true, response: { "@type": `type.googleapis.com/${responseTypes[kind]}`, ...response } };
}

export function ownerOf({ grant }: Call): string | null {
  return grant.scope ? digest(scopeKey(grant.scope)) : null;
}

export function operationName(call: BankCall, parent: string, id: string): string {
  return [call.name, parent, "operations", id].filter(Boolean).join("/");
}

interface Place {
  /** Relative to the bank, as in `memories/1`. */
  parent?: string;
  scopePk?: number;
  id?: string;
}

/** Stores an operation so that it can be fetched again, and returns its name. */
export async function keepOperation(call: BankCall, outcome: Outcome, place: Place = {}): Promise<string> {
  const { parent = "", scopePk = null, id = newId() } = place;
  const { engine, bank } = call;
  const now = engine.clock.now();
  const owner = scopePk === null ? ownerOf(call) : null;
  await engine.store.transaction(async (tx) => {
    await deleteOperationsBefore(tx, bank, now - keptMs);
    const row = { id, bank, scope_pk: scopePk, owner, parent, outcome: JSON.stringify(outcome), created_at: now };
    await insertOperation(tx, row);
  });
  return operationName(call, parent, id);
}

/** An operation whose work is over before it is answered. */
export async function finish(call: BankCall, outcome: Outcome, place?: Place, response?: object): Promise<Operation> {
  return finished(await keepOperation(call, outcome, place), outcome.kind, response);
}
