import { hasKeys } from "../../core/bank.ts";
import { IngatError } from "../../core/errors.ts";
import { type Json, type JsonObject, own } from "../../core/json.ts";
import type { ProfileSchema } from "../../core/profile-schema.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { formatTime } from "../../core/time.ts";
import { memoriesWhere } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import { selectProfiles } from "../../store/scopes.ts";
import type { MemoryRecord, ProfileCopy } from "../../store/tables.ts";
import { hasExpired, type ScopeView } from "../../store/view.ts";
import { loadBank } from "../banks.ts";
import type { Bank, ScopeRef } from "../engine.ts";
import { type CallerOptions, setValueAt } from "../write/claims.ts";
import { redacted } from "../write/redaction.ts";
import { viewOf, writeScope } from "../write/scope.ts";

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
function assemble(schema: ProfileSchema, fields: ProfileCopy): JsonObject {
  const profile: JsonObject = {};
  for (const [id, name, value] of fields) {
    const field = id === schema.id && schema.fields.get(name);
    if (field && !field.fault(value)) profile[name] = value;
  }
  return profile;
}

async function presentFields(ref: ScopeRef): Promise<{ bank: Bank; fields: ProfileCopy }> {
  const { store, clock, banks } = ref.engine;
  const { tag, fields } = await selectProfiles(store, ref.bank, scopeKey(ref.scope), clock.now());
  const cached = banks.get(ref.bank);
  return { bank: cached && cached.tag === tag ? cached : await loadBank(ref), fields };
}

async function pastFields(ref: ScopeRef, asOf: number, subject?: string, only?: string[]) {
  const view = await viewOf(ref);
  const fields: ProfileCopy = [];
  for (const memory of await memoriesWhere(view, { kind: "profile", subject })) {
    if (only && !only.includes(memory.field ?? "")) continue;
    const value = await valueAsOf(view, memory, asOf);
    if (value !== null) fields.push([memory.subject ?? "", memory.field ?? "", value, null]);
  }
  return { bank: await loadBank(ref), fields };
}

/** The value once everything said up to `time` is folded. */
async function valueAsOf(view: ScopeView, memory: MemoryRecord, time: number): Promise<Json> {
  if (time >= memory.saidAt) return memory.value;
  const said = (await revisionsOf(view, [memory.pk])).findLast((revision) => revision.saidAt <= time);
  if (time < (memory.historyFrom ?? time) || (said && hasExpired(said, view.now)))
    throw new IngatError("history_expired", `The history of ${memory.field} at ${formatTime(time)} has expired.`);
  return said?.value ?? null;
}

export async function readProfile(ref: ScopeRef, id: string, asOf?: number, only?: string[]): Promise<JsonObject> {
  const { bank, fields } = await (asOf === undefined ? presentFields(ref) : pastFields(ref, asOf, id, only));
  const schema = requireSchema(bank, id);
  for (const field of only ?? []) requireField(schema, field);
  return assemble(schema, only ? fields.filter(([, field]) => only.includes(field)) : fields);
}

/** Every profile that applies to the scope, empty ones too. */
export async function readProfiles(ref: ScopeRef, asOf?: number): Promise<Record<string, JsonObject>> {
  const { bank, fields } = await (asOf === undefined ? presentFields(ref) : pastFields(ref, asOf));
  return Object.fromEntries(schemasFor(bank, ref.scope).map((schema) => [schema.id, assemble(schema, fields)]));
}

/** Sets the given fields, all or none. A null clears its field. */
export async function setProfile(
  ref: ScopeRef,
  id: string,
  given: JsonObject,
  options: CallerOptions,
  expected: JsonObject = {},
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
      await setValueAt(write, { kind: "profile", subject: id, field }, value, {
        ...options,
        expected: own(expected, field),
      });
    }
  });
  return readProfile(ref, id);
}
