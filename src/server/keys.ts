import { createHash, randomBytes } from "node:crypto";
import { z } from "zod";
import { bankNameShape } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import type { Grant } from "../core/grant.ts";
import { scopeKey, scopeShape } from "../core/scope.ts";
import { nameShape, parse } from "../core/shapes.ts";
import { formatOptionalTime, formatTime } from "../core/time.ts";
import { allKeys, insertKey, markRevoked } from "../store/keys/keys.ts";
import type { KeyRow } from "../store/keys/tables.ts";
import type { Store } from "../store/store.ts";

export interface KeyInfo extends Grant {
  /** Not secret. It is also the part of the key after `ingat_`. */
  id: string;
  name?: string;
  createdAt: string;
  revokedAt?: string;
}

const keyOptionsShape = z.strictObject({
  name: nameShape.optional(),
  bank: bankNameShape.optional(),
  scope: scopeShape.optional(),
  readOnly: z.boolean().optional(),
});

/** A key has 256 random bits, so a fast hash with no salt is enough. */
export function hashKey(key: string): string {
  return createHash("sha256").update(key).digest("hex");
}

export function grantOf(row: KeyRow): Grant {
  return {
    bank: row.bank ?? undefined,
    scope: row.scope === null ? undefined : JSON.parse(row.scope),
    readOnly: row.read_only === 1,
  };
}

function describeKey(row: KeyRow): KeyInfo {
  return {
    id: row.id,
    name: row.name ?? undefined,
    ...grantOf(row),
    createdAt: formatTime(row.created_at),
    revokedAt: formatOptionalTime(row.revoked_at),
  };
}

/** `key` is returned this once. */
export async function createKey(
  store: Store,
  options: z.input<typeof keyOptionsShape> = {},
): Promise<KeyInfo & { key: string }> {
  const { name, bank, scope, readOnly } = parse(keyOptionsShape, options, "The key");
  const id = randomBytes(6).toString("hex");
  const key = `ingat_${id}_${randomBytes(32).toString("hex")}`;
  const row: KeyRow = {
    id,
    hash: hashKey(key),
    name: name ?? null,
    bank: bank ?? null,
    scope: scope ? scopeKey(scope) : null,
    read_only: readOnly ? 1 : 0,
    created_at: Date.now(),
    revoked_at: null,
  };
  await insertKey(store.db, row);
  return { ...describeKey(row), key };
}

/** Oldest first, revoked ones too. */
export async function listKeys(store: Store): Promise<KeyInfo[]> {
  return (await allKeys(store.db)).map(describeKey);
}

/** Every server on the store refuses the key from its next request on. */
export async function revokeKey(store: Store, id: string): Promise<KeyInfo> {
  const row = await markRevoked(store.db, id, Date.now());
  if (!row) throw new IngatError("not_found", "There is no key with that id. `ingat keys list` shows the ids.");
  return describeKey(row);
}
