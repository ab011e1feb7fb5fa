import { z } from "zod";
import { type BankConfig, bankConfigShape, type ProfileConfig } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import { digest, newId } from "../core/ids.ts";
import { canonicalJson, type JsonObject, own } from "../core/json.ts";
import { compileProfile } from "../core/profile-schema.ts";
import { type Scope, scopeKey } from "../core/scope.ts";
import { parse, timeResult } from "../core/shapes.ts";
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

export async function listScopes(ref: BankRef, options: { containing?: Scope; after?: Scope; limit?: number }) {
  await loadBank(ref);
  const page = { after: options.after && scopeKey(options.after), limit: options.limit };
  return (await scopesContaining(ref.engine.store.db, ref.bank, options.containing ?? {}, page)).map(scopeOf);
}
