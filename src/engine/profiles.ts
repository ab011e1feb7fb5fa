import { hasKeys } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { ProfileSchema } from "../core/profile-schema.ts";
import { type Scope, scopeKey } from "../core/scope.ts";
import { hasExpired } from "../store/conditions.ts";
import { memoriesWhere } from "../store/memories.ts";
import { selectProfiles } from "../store/scopes.ts";
import { type Bank, loadBank } from "./banks.ts";
import type { ScopeRef } from "./engine.ts";
import { valueAsOf } from "./memories/as-of.ts";
import { addCallerClaim, type CallerOptions } from "./memories/claims.ts";
import type { ProfileCopy } from "./memories/refold.ts";
import { memoryInSlot } from "./memories/slots.ts";
import { redacted } from "./redaction.ts";
import { existingScope, writeScope } from "./scopes.ts";

export function schemasFor(bank: Bank, scope: Scope): ProfileSchema[] {
  return [...bank.profiles.values()].filter((schema) => hasKeys(scope, schema.scopeKeys));
}

export function requireSchema(bank: Bank, id: string) {
  const schema = bank.profiles.get(id);
  if (schema) return schema;
  const known = bank.profiles.size
    ? `It has: ${[...bank.profiles.keys()].join(", ")}.`
    : "Pass its schema in `profiles`.";
  throw new IngatError("not_found", `The bank has no profile "${id}". ${known}`);
}

export function requireField({ id, fields }: ProfileSchema, field: string): void {
  if (!fields.has(field))
    throw new IngatError(
      "invalid_input",
      `Profile "${id}" has no field "${field}". It has: ${[...fields.keys()].join(", ")}.`,
    );
}

/** A value that the present schema lacks or refuses stays in its memory's history, but is left out here. */
function assemble(schema: ProfileSchema, fields: ProfileCopy, now: number): JsonObject {
  const profile: JsonObject = {};
  for (const [id, name, value, expiresAt] of fields) {
    if (id !== schema.id || (expiresAt !== null && expiresAt <= now)) continue;
    const field = schema.fields.get(name);
    if (field && !field.fault(value)) profile[name] = value;
  }
  return profile;
}

async function presentFields(ref: ScopeRef): Promise<{ bank: Bank; fields: ProfileCopy }> {
  const [row] = await selectProfiles(ref.engine.store, ref.bank, scopeKey(ref.scope));
  const cached = ref.engine.banks.get(ref.bank);
  const bank = cached && cached.tag === row?.config_tag ? cached : await loadBank(ref);
  return { bank, fields: JSON.parse(row?.profiles ?? "[]") };
}

async function pastFields(ref: ScopeRef, asOf: number, subject?: string): Promise<{ bank: Bank; fields: ProfileCopy }> {
  const { engine } = ref;
  const scope = await existingScope(ref);
  const fields: ProfileCopy = [];
  for (const row of scope ? await memoriesWhere(engine.store.db, scope.pk, { kind: "profile", subject }) : []) {
    const value = hasExpired(row, engine.clock.now()) ? undefined : await valueAsOf(engine, row, asOf);
    if (value !== undefined) fields.push([row.subject ?? "", row.field ?? "", value, null]);
  }
  return { bank: await loadBank(ref), fields };
}

export async function readProfile(ref: ScopeRef, id: string, asOf?: number): Promise<JsonObject> {
  const { bank, fields } = await (asOf === undefined ? presentFields(ref) : pastFields(ref, asOf, id));
  return assemble(requireSchema(bank, id), fields, ref.engine.clock.now());
}

/** Every profile that applies to the scope, empty ones too. */
export async function readProfiles(ref: ScopeRef, asOf?: number): Promise<Record<string, JsonObject>> {
  const { bank, fields } = await (asOf === undefined ? presentFields(ref) : pastFields(ref, asOf));
  const now = ref.engine.clock.now();
  return Object.fromEntries(schemasFor(bank, ref.scope).map((schema) => [schema.id, assemble(schema, fields, now)]));
}

/** Sets the given fields, all or none. A null clears its field. */
export async function setProfile(
  ref: ScopeRef,
  id: string,
  given: JsonObject,
  options: CallerOptions,
): Promise<JsonObject> {
  const values = await redacted(ref.engine, given);
  await writeScope(ref, async (write) => {
    const schema = requireSchema(write.bank, id);
    if (!hasKeys(ref.scope, schema.scopeKeys)) {
      throw new IngatError(
        "invalid_input",
        `Profile "${id}" is only for scopes with the keys ${schema.scopeKeys?.join(", ")}.`,
      );
    }
    for (const [field, value] of Object.entries(values)) {
      requireField(schema, field);
      const slot = { kind: "profile", subject: id, field } as const;
      const statement = value === null ? ({ op: "clear" } as const) : ({ op: "set", fragment: value } as const);
      await addCallerClaim(write, (await memoryInSlot(write, slot)) ?? slot, statement, options);
    }
  });
  return readProfile(ref, id);
}
