import { z } from "zod";
import { type BankConfig, bankConfigShape, type ProfileConfig } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import { digest, newId } from "../core/ids.ts";
import { canonicalJson, type JsonObject, own } from "../core/json.ts";
import { compileProfile, type ProfileSchema } from "../core/profile-schema.ts";
import { parse, timeResult } from "../core/shapes.ts";
import { formatTime } from "../core/time.ts";
import { allBanks, findBank, insertBank, replaceBank } from "../store/banks.ts";
import type { Db } from "../store/store.ts";
import type { BankRow } from "../store/tables.ts";
import type { BankRef, Engine } from "./engine.ts";

export interface Bank {
  tag: string;
  config: BankConfig;
  profiles: ReadonlyMap<string, ProfileSchema & { scopeKeys?: string[] }>;
}

export const bankResult = z.object({
  name: z.string(),
  config: z.custom<BankConfig>().meta({ type: "object" }),
  createdAt: timeResult,
  updatedAt: timeResult,
});
export type BankInfo = z.infer<typeof bankResult>;

export function describeBank(row: BankRow): BankInfo {
  return {
    name: row.name,
    config: JSON.parse(row.config),
    createdAt: formatTime(row.created_at),
    updatedAt: formatTime(row.updated_at),
  };
}

export async function listBanks({ store }: Engine): Promise<BankInfo[]> {
  return (await allBanks(store.db)).map(describeBank);
}

export async function requireBank({ engine, bank }: BankRef, db: Db = engine.store.db): Promise<BankRow> {
  const row = await findBank(db, bank);
  if (!row) throw new IngatError("not_found", `There is no bank "${bank}".`);
  return row;
}

/** The bank's present configuration, compiled once for each version. */
export async function loadBank(ref: BankRef, db?: Db): Promise<Bank> {
  const row = await requireBank(ref, db);
  const cached = ref.engine.banks.get(row.name);
  if (cached?.tag === row.config_tag) return cached;
  const config: BankConfig = JSON.parse(row.config);
  const bank = { tag: row.config_tag, config, profiles: compileProfiles(config) };
  ref.engine.banks.set(row.name, bank);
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
): Promise<BankRow | undefined> {
  const now = engine.clock.now();
  return insertBank(engine.store.db, {
    name: bank,
    id,
    config: JSON.stringify(checked(config)),
    config_tag: newId(),
    earlier_schemas: "{}",
    annotations: JSON.stringify(annotations),
    created_at: now,
    updated_at: now,
  });
}

const schemaHash = (profile: ProfileConfig) => digest(canonicalJson(profile));

/** Rewrites a bank's configuration. `change` runs again if another process wrote meanwhile. */
export async function changeBank(
  ref: BankRef,
  change: (config: BankConfig, row: BankRow) => BankContents,
): Promise<BankRow> {
  for (;;) {
    const row = await requireBank(ref);
    const before: BankConfig = JSON.parse(row.config);
    const wanted = change(structuredClone(before), row);
    const config = checked(wanted.config);
    const annotations = wanted.annotations ? JSON.stringify(wanted.annotations) : row.annotations;
    if (JSON.stringify(config) === row.config && annotations === row.annotations) return row;

    const earlier: Record<string, string[]> = JSON.parse(row.earlier_schemas);
    for (const [id, profile] of Object.entries(before.profiles)) {
      earlier[id] = [...new Set([...(own(earlier, id) ?? []), schemaHash(profile)])];
    }
    const written = await replaceBank(ref.engine.store.db, row, {
      config: JSON.stringify(config),
      config_tag: newId(),
      earlier_schemas: JSON.stringify(earlier),
      annotations,
      updated_at: ref.engine.clock.now(),
    });
    if (written) return written;
  }
}

/** Makes the bank if it is new, and stores the schemas that a program starts with, unless the bank has moved past them. */
export async function openBank(ref: BankRef, profiles: Record<string, ProfileConfig>): Promise<BankRow> {
  if (!(await findBank(ref.engine.store.db, ref.bank))) await createBank(ref, { config: { profiles } });
  return changeBank(ref, (config, row) => {
    const earlier: Record<string, string[]> = JSON.parse(row.earlier_schemas);
    const fresh = Object.entries(profiles).filter(([id, profile]) => !own(earlier, id)?.includes(schemaHash(profile)));
    return { config: { ...config, profiles: { ...config.profiles, ...Object.fromEntries(fresh) } } };
  });
}
