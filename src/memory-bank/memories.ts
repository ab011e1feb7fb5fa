import { z } from "zod";
import type { Json } from "../core/json.ts";
import type { MemoryKind } from "../core/kinds.ts";
import { limits } from "../core/limits.ts";
import { byPk, pksOf } from "../core/lists.ts";
import { type Scope, scopeShape } from "../core/scope.ts";
import { formatOptionalTime, formatTime } from "../core/time.ts";
import { readProfiles } from "../engine/kinds/profile.ts";
import { existingScope } from "../engine/write/scope.ts";
import { memoriesByPk } from "../store/memories.ts";
import {
  findScopedMemory,
  type MemorySelection,
  memoriesOfBank,
  type ScopedMemory,
} from "../store/memory-bank/memories.ts";
import { scopeOf } from "../store/scopes.ts";
import type { MemoryRecord, ScopeRecord } from "../store/tables.ts";
import { type BankCall, enterScope, keyLimits, reaches } from "./call.ts";
import { memoryTypeShape } from "./format/config-shape.ts";
import { invalid, notFound } from "./format/errors.ts";
import { compileFilter, scopeIn } from "./format/filter.ts";
import { type FilterGroups, filterGroupsShape, matchesGroups, typedMetadata } from "./format/metadata.ts";
import { child } from "./format/path.ts";
import { countShape, message, read } from "./format/shapes.ts";
import { type TopicId, topicId } from "./format/topics.ts";
import { type Listing, listShape, newestFirst, pageFields, pageOf, readOrder, scan, timeColumns } from "./paging.ts";

/** Entities, procedures and summaries have no counterpart in this API. */
export const shownKinds = ["fact", "profile"] as const;

export const isShown = (kind: MemoryKind) => kind === "fact" || kind === "profile";

export function memoryTypeOf({ kind }: MemoryRecord) {
  return kind === "profile" ? "STRUCTURED_PROFILE" : "NATURAL_LANGUAGE_COLLECTION";
}

function topicsOf({ config }: BankCall, row: MemoryRecord): TopicId[] {
  return row.topics.map((name) => topicId(name, config));
}

export function memoryName(call: BankCall, id: string): string {
  return `${call.name}/${child("memories", id)}`;
}

export function revisionName(call: BankCall, memory: string, id: string): string {
  return `${memoryName(call, memory)}/${child("revisions", id)}`;
}

/** A profile field's value under its name. */
export function fieldData({ field }: MemoryRecord, value: Json): Record<string, Json> {
  return value === null ? {} : { [field ?? ""]: value };
}

export function showMemory(call: BankCall, row: ScopedMemory): object {
  const { displayName, description, context } = row.annotations;
  const topics = topicsOf(call, row);
  return {
    name: memoryName(call, row.id),
    displayName,
    description,
    context,
    ...(row.kind === "profile"
      ? { structuredContent: { schemaId: row.subject, data: fieldData(row, row.value) } }
      : { fact: row.text }),
    scope: scopeOf(row),
    memoryType: memoryTypeOf(row),
    topics: topics.length > 0 ? topics : undefined,
    metadata: typedMetadata(row.metadata),
    createTime: formatTime(row.createdAt),
    updateTime: formatTime(row.updatedAt),
    expireTime: formatOptionalTime(row.expiresAt),
  };
}

/** The memory that the path names, deleted or not. */
export async function findMemory(call: BankCall, id = call.path.ids[1] ?? ""): Promise<ScopedMemory | undefined> {
  const { store, clock } = call.engine;
  const row = await findScopedMemory(store.db, call.bank, id, clock.now());
  return row && isShown(row.kind) && reaches(call, scopeOf(row)) ? row : undefined;
}

export async function requireMemory(call: BankCall, { orDeleted = false } = {}): Promise<ScopedMemory> {
  const row = await findMemory(call);
  if (!row || (row.value === null && !orDeleted)) throw notFound(`memory "${call.path.ids[1]}"`);
  return row;
}

export const filterFields = { filter: z.string().optional(), filterGroups: filterGroupsShape.optional() };

/** The bank's memories that pass both forms of filter and are within the key's reach, newest first. */
export function memoryListing(
  call: BankCall,
  { filter: text, filterGroups }: { filter?: string; filterGroups?: FilterGroups },
  selection: MemorySelection = { kinds: shownKinds },
): Listing<ScopedMemory, "createdAt" | "updatedAt"> {
  const { store, clock } = call.engine;
  const filter = compileFilter<ScopedMemory>(text, {
    fact: { text: (row) => (row.kind === "fact" ? row.text : undefined) },
    scope: { scope: scopeOf },
    createTime: { time: (row) => row.createdAt },
    updateTime: { time: (row) => row.updatedAt },
    displayName: { text: (row) => row.annotations.displayName?.toString() },
    memoryType: { text: memoryTypeOf },
    "topics.managedMemoryTopic": { list: (row) => topicsOf(call, row).flatMap((id) => id.managedMemoryTopic ?? []) },
    "topics.customMemoryTopicLabel": {
      list: (row) => topicsOf(call, row).flatMap((id) => id.customMemoryTopicLabel ?? []),
    },
  });
  const named = filter.required
    .filter(({ field }) => field === "scope")
    .slice(0, 4)
    .map(({ key, value }): Scope => (key === undefined ? scopeIn(value) : { [key]: value }));
  const containing = [...keyLimits(call), ...named];
  return {
    ...newestFirst,
    fetch: (stretch) => memoriesOfBank(store.db, call.bank, clock.now(), { ...selection, containing }, stretch),
    matches: (row) => filter.matches(row) && (!filterGroups?.length || matchesGroups(row.metadata, filterGroups)),
  };
}

export async function getMemory(call: BankCall): Promise<object> {
  return showMemory(call, await requireMemory(call));
}

export async function listMemories(call: BankCall): Promise<object> {
  const request = read(listShape, call.query);
  const listing = { ...memoryListing(call, request), ...readOrder(request.orderBy, timeColumns, newestFirst) };
  const { rows, nextPageToken } = await pageOf(listing, request);
  return { memories: rows.map((row) => showMemory(call, row)), nextPageToken };
}

const retrieveShape = message({
  scope: scopeShape,
  similaritySearchParams: message({
    searchQuery: z.string().max(limits.queryLength),
    topK: countShape.optional(),
  }).optional(),
  simpleRetrievalParams: message(pageFields).optional(),
  memoryTypes: z.array(memoryTypeShape).optional(),
  ...filterFields,
});

export async function retrieveMemories(call: BankCall): Promise<object> {
  const request = read(retrieveShape, call.body);
  const { similaritySearchParams: similar, simpleRetrievalParams: simple, memoryTypes } = request;
  if (similar && simple) throw invalid("Give `similaritySearchParams` or `simpleRetrievalParams`, not both.");
  const scope = await existingScope(enterScope(call, request.scope));
  const kinds = memoryTypes?.length
    ? memoryTypes.map((type): MemoryKind => (type === "STRUCTURED_PROFILE" ? "profile" : "fact"))
    : (["fact"] as const);
  const listing = memoryListing(call, request, { kinds: [...new Set(kinds)], key: scope?.key });
  if (!scope) return { retrievedMemories: [] };

  const answer = (found: Found[], nextPageToken?: string) => {
    call.engine.index.noteRecalls("memories", pksOf(found.map(({ row }) => row)));
    const retrievedMemories = found.map(({ row, distance }) => ({ memory: showMemory(call, row), distance }));
    return { retrievedMemories, nextPageToken };
  };
  if (similar?.searchQuery.trim()) {
    const pks = request.filter || request.filterGroups?.length ? new Set(pksOf(await scan(listing))) : undefined;
    return answer(await nearest(call, scope, similar.searchQuery, similar.topK, { kinds, pks }));
  }
  // The Python client cannot turn a page here, so with no size it gets the whole scope.
  const page = await pageOf(listing, simple ?? {}, similar ? topOf(similar.topK) : Number.POSITIVE_INFINITY);
  return answer(
    page.rows.map((row) => ({ row })),
    similar ? undefined : page.nextPageToken,
  );
}

interface Found {
  row: ScopedMemory;
  distance?: number;
}

const topOf = (topK: number | undefined) => Math.min(topK || 3, 100);

async function nearest(
  { engine: { index, store, clock } }: BankCall,
  scope: ScopeRecord,
  text: string,
  topK: number | undefined,
  filter: { kinds: readonly MemoryKind[]; pks: Set<number> | undefined },
): Promise<Found[]> {
  const vector = await index.embedQuery(text);
  const query = { scopes: [scope.pk], text, vector, filter, count: topOf(topK), archived: true, cosineOnly: true };
  const ranked = await index.rank(query);
  const rows = byPk(await memoriesByPk({ db: store.db, scope, now: clock.now() }, pksOf(ranked)));
  return ranked.flatMap(({ pk, similarity }) => {
    const row = rows.get(pk);
    if (!row?.value) return [];
    // Between unit vectors, the Euclidean distance follows from the cosine.
    const distance = similarity === undefined ? undefined : Math.sqrt(Math.max(2 - 2 * similarity, 0));
    return [{ row: { ...row, key: scope.key }, distance }];
  });
}

export async function retrieveProfiles(call: BankCall): Promise<object> {
  const { scope } = read(message({ scope: scopeShape }), call.body);
  const known = Object.entries(await readProfiles(enterScope(call, scope))).filter(
    ([, profile]) => Object.keys(profile).length > 0,
  );
  return { profiles: Object.fromEntries(known.map(([schemaId, profile]) => [schemaId, { schemaId, profile }])) };
}
