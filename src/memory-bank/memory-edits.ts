import { z } from "zod";
import { IngatError } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { type Json, type JsonObject, own, present, sameJson } from "../core/json.ts";
import { groupBy } from "../core/lists.ts";
import { scopeKey, scopeShape } from "../core/scope.ts";
import { jsonObjectShape, textShape } from "../core/shapes.ts";
import { dayMs } from "../core/time.ts";
import type { ScopeRef } from "../engine/engine.ts";
import { deleteForGood } from "../engine/kinds/deletes.ts";
import { createFact, editMemory, type MemoryEdit } from "../engine/kinds/memories.ts";
import { setProfile } from "../engine/kinds/profile.ts";
import { restateMemory } from "../engine/kinds/restate.ts";
import { viewOf } from "../engine/write/scope.ts";
import { memoriesWhere } from "../store/memories.ts";
import { scopeOf } from "../store/scopes.ts";
import type { MemoryRecord } from "../store/tables.ts";
import { type BankCall, enterScope } from "./call.ts";
import { memoryTypeShape } from "./format/config-shape.ts";
import { invalid, notFound } from "./format/errors.ts";
import { metadataShape, replacingPatch } from "./format/metadata.ts";
import { child } from "./format/path.ts";
import {
  expiryFields,
  expiryOptions,
  Mask,
  message,
  newScopeShape,
  read,
  revisionFields,
  revisionOptions,
  unlessEmpty,
} from "./format/shapes.ts";
import { topicIdsShape, topicName } from "./format/topics.ts";
import { filterFields, memoryListing, memoryName, memoryTypeOf, requireMemory, showMemory } from "./memories.ts";
import { finish, type Operation } from "./operations.ts";
import { scan } from "./paging.ts";

const memoryFields = {
  fact: textShape.optional(),
  displayName: textShape.optional(),
  description: textShape.optional(),
  context: textShape.optional(),
  topics: topicIdsShape.optional(),
  metadata: metadataShape.optional(),
  memoryType: memoryTypeShape,
  structuredContent: message({ schemaId: z.string().optional(), data: jsonObjectShape }).optional(),
  ...expiryFields,
  ...revisionFields,
};

const createShape = message({ ...memoryFields, scope: newScopeShape });
const updateShape = message({ ...memoryFields, scope: unlessEmpty(scopeShape) });

const idShape = message({
  memoryId: z
    .string()
    .regex(
      /^([a-z]([a-z0-9-]{0,61}[a-z0-9])?)?$/,
      "use up to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last",
    )
    .optional(),
});

export const placeOf = (row: MemoryRecord) => ({ parent: child("memories", row.id), scopePk: row.scopePk });

function written(call: BankCall, ref: ScopeRef, row: MemoryRecord): Promise<Operation> {
  return finish(call, { kind: "memory" }, placeOf(row), showMemory(call, { ...row, key: scopeKey(ref.scope) }));
}

export async function createMemory(call: BankCall): Promise<Operation> {
  const given = read(createShape, call.body);
  const ref = enterScope(call, given.scope);
  const { memoryId } = read(idShape, call.query);
  if (memoryId && call.grant.scope) {
    // Ids are unique in the bank, so a refusal would tell the key what other scopes have.
    throw new IngatError("forbidden", "A key that is limited to a scope cannot choose a memory's id.");
  }
  const { fact, displayName, description, context, structuredContent } = given;
  const details = {
    topics: given.topics?.map(topicName),
    metadata: given.metadata,
    annotations: present({ displayName, description, context }),
    ...expiryOptions(given),
    ...revisionOptions(given, call.engine.clock.now()),
  };
  if (structuredContent || given.memoryType === "STRUCTURED_PROFILE") {
    if (fact || memoryId) throw invalid("A profile's field has neither a `fact` nor a `memoryId` of your choosing.");
    return written(call, ref, await setField(ref, structuredContent ?? { data: {} }, details));
  }
  if (!fact?.trim()) throw invalid("A memory needs a `fact`.");
  // With an id of its own, a fact is stored even beside an equal one, as Google stores it.
  const id = memoryId || newId();
  const row = await createFact(ref, { ...details, id, text: fact, context }).catch((error) => {
    if (!(error instanceof IngatError) || error.code !== "conflict") throw error;
    // Callers match on these words.
    throw invalid(`Memory with user-provided ID '${memoryName(call, id)}' already exists.`);
  });
  return written(call, ref, row);
}

async function setField(
  ref: ScopeRef,
  { schemaId, data }: { schemaId?: string; data: JsonObject },
  details: MemoryEdit,
): Promise<MemoryRecord> {
  const [field, ...others] = Object.keys(data);
  if (!schemaId || field === undefined || others.length > 0 || data[field] === null)
    throw invalid(
      "Each field of a profile is one memory: give `structuredContent` a `schemaId`, and one field in `data`.",
    );
  await setProfile(ref, schemaId, data, details);
  const [row] = await memoriesWhere(await viewOf(ref), { kind: "profile", subject: schemaId, field });
  if (!row) throw notFound(`field "${field}" any more`);
  return editMemory(ref, row.id, { ...details, ...(row.expiresAt !== null && keepExpiry(row.expiresAt)) });
}

const keepExpiry = (ms: number) => ({ ttl: undefined, expiresAt: { ms, offset: 0 } });

export async function updateMemory(call: BankCall): Promise<Operation> {
  const row = await requireMemory(call);
  const ref = enterScope(call, scopeOf(row));
  const given = read(updateShape, call.body);
  if (given.scope && scopeKey(given.scope) !== row.key) throw invalid("A memory's scope cannot be changed.");
  if ((given.memoryType ?? memoryTypeOf(row)) !== memoryTypeOf(row))
    throw invalid("A memory's type cannot be changed.");
  const mask = new Mask(call.query);
  const metadata = mask.pick(given, "metadata", {});
  const notes = (["displayName", "description", "context"] as const).map((name) => [
    name,
    mask.pick(given, name, null),
  ]);
  const expiry = mask.expiry(given);
  // The library gives a new value an expiry of its own. Google keeps the old one, unless the bank has a default.
  const kept = expiry.ttl === undefined && !expiry.expiresAt && !call.config.retention.memoryTtl ? row.expiresAt : null;
  const options = {
    ...(kept === null ? expiry : keepExpiry(kept)),
    ...revisionOptions(given, call.engine.clock.now()),
  };
  const value = newValue(row, given, mask);
  const edited = await editMemory(ref, row.id, {
    value,
    topics: mask.pick(given, "topics", [])?.map(topicName),
    metadata: metadata && replacingPatch(row.metadata, metadata),
    annotations: Object.fromEntries(notes.filter(([, note]) => note !== undefined)),
    ...options,
  });
  // Every update makes a revision.
  return written(call, ref, value === undefined ? await restateMemory(ref, row.id, options) : edited);
}

/** Undefined when the value stays as it is. */
function newValue(row: MemoryRecord, given: z.output<typeof updateShape>, mask: Mask): Json | undefined {
  const content = mask.pick(given, "structuredContent", undefined);
  if (row.kind === "fact" ? content : mask.pick(given, "fact", undefined))
    throw invalid("A memory's type cannot be changed.");
  if (content && (Object.keys(content.data).join() !== row.field || (content.schemaId ?? row.subject) !== row.subject))
    throw invalid(`This memory holds only the field "${row.field}" of the profile "${row.subject}".`);
  const value = row.kind === "fact" ? mask.pick(given, "fact", "") : own(content?.data, row.field ?? "");
  return sameJson(value, row.value) ? undefined : value;
}

/** As at Google, a deleted memory can be rolled back for this long, and is then gone. */
const graceMs = 2 * dayMs;

export async function removeMemory(call: BankCall): Promise<Operation> {
  const row = await requireMemory(call);
  await deleteForGood(enterScope(call, scopeOf(row)), [row], graceMs);
  return finish(call, { kind: "delete" }, placeOf(row));
}

const purgeShape = message({ ...filterFields, force: z.boolean().optional() });

export async function purgeMemories(call: BankCall): Promise<Operation> {
  const request = read(purgeShape, call.body);
  if (!request.filter?.trim() && !request.filterGroups?.length)
    throw invalid("Purge needs `filter` or `filterGroups`.");
  const listing = memoryListing(call, request);
  const found = await scan(listing);
  for (const [key, memories] of request.force ? groupBy(found, (row) => row.key) : []) {
    const isMeant = (memory: MemoryRecord) => listing.matches({ ...memory, key });
    await deleteForGood(enterScope(call, scopeOf({ key })), memories, graceMs, isMeant);
  }
  return finish(call, { kind: "purge", count: found.length }, {}, { purgeCount: found.length });
}
