import { z } from "zod";
import { type BankConfig, bankConfigShape, type ProfileConfig } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import { digest, newId } from "../core/ids.ts";
import { canonicalJson, type JsonObject, own, sameJson } from "../core/json.ts";
import { compileProfile } from "../core/profile-schema.ts";
import { type Scope, scopeKey } from "../core/scope.ts";
import { parse, timeResult } from "../core/shapes.ts";
import { foldAccents } from "../core/text.ts";
import { formatTime } from "../core/time.ts";
import { allBanks, configTagOf, findBank, insertBank, replaceBank } from "../store/banks.ts";
import { scopeOf, scopesContaining } from "../store/scopes.ts";
import type { Db } from "../store/store.ts";
import type { BankRecord } from "../store/tables.ts";
import type { Bank, BankRef, Engine } from "./engine.ts";

export const bankResult = z.object({
  name: z.string(),
  config: z.custom<BankConfig>().meta({ type: "object" }),
  createdAt: timeResult,
  updatedAt: timeResult,
});
export type BankInfo = z.infer<typeof bankResult>;

export function describeBank(row: BankRecord): BankInfo {
  return {
    name: row.name,
    config: row.config,
    createdAt: formatTime(row.createdAt),
    updatedAt: formatTime(row.updatedAt),
  };
}

export async function listBanks({ store }: Engine): Promise<BankInfo[]> {
  return (await allBanks(store.db)).map(describeBank);
}

export async function requireBank({ engine, bank }: BankRef, db: Db = engine.store.db): Promise<BankRecord> {
  const row = await findBank(db, bank);
  if (!row) throw new IngatError("not_found", `There is no bank "${bank}".`);
  return row;
}

/** The bank's present configuration, compiled once for each version. */
export async function loadBank(ref: BankRef, db?: Db): Promise<Bank> {
  const cached = ref.engine.banks.get(ref.bank);
  if (cached && cached.tag === (await configTagOf(db ?? ref.engine.store.db, ref.bank))) return cached;
  const { configTag: tag, config } = await requireBank(ref, db);
  const bank = { tag, config, profiles: compileProfiles(config) };
  ref.engine.banks.set(ref.bank, bank);
  return bank;
}

function compileProfiles(config: BankConfig): Bank["profiles"] {
  return new Map(
    Object.entries(config.profiles).map(([id, { schema, scopeKeys }]) => [
      id,
      { ...compileProfile(id, schema), scopeKeys },
    ]),
  );
}

function checked(config: unknown): BankConfig {
  const parsed = parse(bankConfigShape, config, "The bank's configuration");
  compileProfiles(parsed);
  return parsed;
}

interface BankContents {
  config: unknown;
  annotations?: JsonObject;
}

/** Undefined when the name is taken. */
export function createBank(
  { engine, bank }: BankRef,
  { config, annotations = {}, id = newId() }: BankContents & { id?: string },
): Promise<BankRecord | undefined> {
  const now = engine.clock.now();
  return insertBank(engine.store.db, {
    name: bank,
    id,
    config: checked(config),
    configTag: newId(),
    earlierSchemas: {},
    maintainedAt: 0,
    annotations,
    createdAt: now,
    updatedAt: now,
  });
}

const schemaHash = (profile: ProfileConfig) => digest(canonicalJson(profile));

/** Rewrites a bank's configuration. `change` runs again if another process wrote meanwhile. */
export async function changeBank(
  ref: BankRef,
  change: (config: BankConfig, row: BankRecord) => BankContents,
): Promise<BankRecord> {
  for (;;) {
    const row = await requireBank(ref);
    const before = row.config;
    const wanted = change(structuredClone(before), row);
    const config = checked(wanted.config);
    const annotations = wanted.annotations ?? row.annotations;
    if (JSON.stringify([config, annotations]) === JSON.stringify([before, row.annotations])) return row;

    const earlier = row.earlierSchemas;
    for (const [id, profile] of Object.entries(before.profiles)) {
      earlier[id] = [...new Set([...(own(earlier, id) ?? []), schemaHash(profile)])];
    }
    const written = await replaceBank(ref.engine.store.db, row, {
      config,
      configTag: newId(),
      earlierSchemas: earlier,
      annotations,
      updatedAt: ref.engine.clock.now(),
    });
    if (written) return written;
  }
}

/** Makes the bank if it is new, and stores the schemas that a program starts with, unless the bank has moved past them. */
export async function openBank(ref: BankRef, profiles: Record<string, ProfileConfig>): Promise<BankRecord> {
  if (!(await findBank(ref.engine.store.db, ref.bank))) await createBank(ref, { config: { profiles } });
  return changeBank(ref, (config, row) => {
    const earlier = row.earlierSchemas;
    const fresh = Object.entries(profiles).filter(([id, profile]) => !own(earlier, id)?.includes(schemaHash(profile)));
    return { config: { ...config, profiles: { ...config.profiles, ...Object.fromEntries(fresh) } } };
  });
}

/** Refuses a change that was made from an older view of these schemas. A null expects there to be none. */
export function expectProfiles(config: BankConfig, expected: Record<string, ProfileConfig | null>): void {
  for (const [id, profile] of Object.entries(expected)) {
    if (sameJson(profile, own(config.profiles, id) ?? null)) continue;
    const reason = profile
      ? `The schema "${id}" has changed since it was read.`
      : `The bank already has a schema "${id}".`;
    throw new IngatError("conflict", reason);
  }
}

export interface ScopeQuery {
  containing?: Scope;
  /** Part of a value or of `key=value`, or several such parts with commas between them. */
  matching?: string;
  after?: Scope;
  limit?: number;
}

const scopesPerRead = 2000;

export async function listScopes(
  ref: BankRef,
  { containing = {}, matching, after, limit }: ScopeQuery,
): Promise<Scope[]> {
  await loadBank(ref);
  const read = (page: { after?: string; limit?: number }) =>
    scopesContaining(ref.engine.store.db, ref.bank, containing, page);
  let from = after && scopeKey(after);
  if (matching === undefined) return (await read({ after: from, limit })).map(scopeOf);
  // Matched here, since the two stores fold case differently and neither folds accents.
  const parts = foldAccents(matching)
    .split(",")
    .map((part) => part.trim().replace(/\s*=\s*/, "="));
  const found: Scope[] = [];
  do {
    const rows = await read({ after: from, limit: scopesPerRead });
    found.push(...rows.map(scopeOf).filter((scope) => parts.every((part) => hasPart(scope, part))));
    from = rows[scopesPerRead - 1]?.key;
  } while (from && found.length < (limit ?? Number.POSITIVE_INFINITY));
  return found.slice(0, limit);
}

function hasPart(scope: Scope, part: string): boolean {
  return Object.entries(scope).some(([key, value]) =>
    foldAccents(part.includes("=") ? `${key}=${value}` : value).includes(part),
  );
}
