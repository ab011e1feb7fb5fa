import { z } from "zod";
import { IngatError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { sameJson } from "../../core/json.ts";
import type { Scope } from "../../core/scope.ts";
import { scopeResult } from "../../core/shapes.ts";
import type { KnowledgeBackend } from "../../knowledge/backend.ts";
import { readersByCollection, saveReaders } from "../../store/collection-readers.ts";
import { collectionKey, readCollections, saveCollection } from "../../store/collections.ts";
import { countDocuments, documentsAfter } from "../../store/documents.ts";
import { deleteScope, lockOrCreateScope } from "../../store/scopes.ts";
import type { CollectionRecord } from "../../store/tables.ts";
import { addTombstones } from "../../store/tombstones.ts";
import type { ScopeView } from "../../store/view.ts";
import { requireBank } from "../banks.ts";
import type { BankRef, Engine } from "../engine.ts";
import { purge } from "../write/scope.ts";

export const collectionResult = z.object({
  name: z.string(),
  /** `built-in` or `chroma`. */
  backend: z.string(),
  /** Absent for a collection that you already had in Chroma, which is only searched. */
  documents: z.int().optional(),
  /** Which keys with a scope limit may read it. Absent when none may. */
  readers: z.union([z.literal("all"), z.array(scopeResult)]).optional(),
});
export type CollectionInfo = z.infer<typeof collectionResult>;

export async function listCollections(ref: BankRef): Promise<CollectionInfo[]> {
  const { store, knowledge } = ref.engine;
  await requireBank(ref);
  const collections: CollectionInfo[] = [];
  for (const { name, backend, scopePk } of await readCollections(store.db, ref.bank)) {
    collections.push({ name, backend: backend ?? "built-in", documents: await countDocuments(store.db, scopePk) });
  }
  for (const name of knowledge?.existing.keys() ?? []) {
    if (knowledge && !collections.some((own) => own.name === name)) collections.push({ name, backend: knowledge.name });
  }
  const shared = await readersByCollection(store.db, ref.bank);
  return collections.map((collection) => {
    const readers = shared.get(collection.name);
    return readers ? { ...collection, readers: sameJson(readers, everyone) ? "all" : readers } : collection;
  });
}

/** Every limit has all of no pairs. */
const everyone = [{}];

/** Replaces the list of who may read the collection. */
export async function shareCollection(ref: BankRef, name: string, readers: "all" | Scope[]): Promise<null> {
  const { store, clock, knowledge } = ref.engine;
  await (knowledge?.existing.has(name) ? requireBank(ref) : requireCollection(ref, name));
  await store.transaction(async (tx) => {
    const { pk } = await lockOrCreateScope(tx, ref.bank, collectionKey(name), clock.now());
    await saveReaders(tx, pk, readers === "all" ? everyone : readers);
  });
  return null;
}

export async function findCollection(ref: BankRef, name: string): Promise<CollectionRecord | undefined> {
  const [collection] = await readCollections(ref.engine.store.db, ref.bank, [name]);
  if (collection) return collection;
  await requireBank(ref);
  if (!ref.engine.knowledge?.existing.has(name)) return undefined;
  throw new IngatError("invalid_input", `"${name}" is a Chroma collection of your own, which Ingat only searches.`);
}

export async function requireCollection(ref: BankRef, name: string): Promise<CollectionRecord> {
  const collection = await findCollection(ref, name);
  if (!collection) throw new IngatError("not_found", `There is no collection "${name}". Add a document to make it.`);
  return collection;
}

/** Where this process would index a new collection. The random part keeps banks and stores that share a server apart. */
export function newPlace({ knowledge, embedder }: Engine, name: string): Omit<CollectionRecord, "scopePk" | "name"> {
  if (!knowledge) return { backend: null, location: null, embedder: null };
  if (!embedder) throw new IngatError("invalid_input", "A collection in Chroma needs an embedder.");
  return { backend: knowledge.name, location: `ingat-${name.replaceAll(".", "_")}-${newId()}`, embedder: embedder.id };
}

export async function openCollection(ref: BankRef, name: string): Promise<CollectionRecord> {
  const { engine, bank } = ref;
  const found = await findCollection(ref, name);
  if (found) return found;
  return engine.store.transaction(async (tx) => {
    const scope = await lockOrCreateScope(tx, bank, collectionKey(name), engine.clock.now());
    const [rival] = await readCollections(tx, bank, [name]);
    if (rival) return rival;
    const row = { scopePk: scope.pk, ...newPlace(engine, name) };
    await saveCollection(tx, row);
    return { ...row, name };
  });
}

/** For a collection's tombstones, which outlive its row. */
export function collectionView({ engine, bank }: BankRef, name: string, db = engine.store.db): ScopeView {
  return { db, scope: { pk: 0, bank, key: collectionKey(name) }, now: engine.clock.now() };
}

export function markErased(view: ScopeView, documentIds: string[]): Promise<void> {
  return addTombstones(
    view,
    documentIds.map((id) => ["document", id]),
    view.now,
  );
}

export interface Outside {
  backend: KnowledgeBackend;
  location: string;
}

/** Undefined for a built-in collection. */
export function outsideOf({ knowledge }: Engine, { name, backend, location }: CollectionRecord): Outside | undefined {
  if (location === null) return undefined;
  if (knowledge?.name === backend) return { backend: knowledge, location };
  throw new IngatError(
    "missing_dependency",
    `The collection "${name}" is indexed in ${backend}. Open the memory with \`knowledge: ${backend}(client)\` to reach it.`,
  );
}

/** Undefined while this process's embedder is the one whose vectors the backend holds. */
export function embedderMismatch({ embedder }: Engine, collection: CollectionRecord): IngatError | undefined {
  if (embedder?.id === collection.embedder) return undefined;
  return new IngatError(
    "embedder_mismatch",
    `The vectors of the collection "${collection.name}" come from the embedder "${collection.embedder}". Use that one, or call knowledge.reindex with this one.`,
  );
}

export async function dropOutside(engine: Engine, collection: CollectionRecord): Promise<void> {
  const outside = outsideOf(engine, collection);
  await outside?.backend.drop(outside.location);
}

/** The backend goes first, so that a call that fails there can be repeated. */
export async function dropCollection(ref: BankRef, name: string): Promise<{ documents: number }> {
  const { engine } = ref;
  const collection = await findCollection(ref, name);
  let documents = 0;
  if (collection) {
    await dropOutside(engine, collection);
    documents = await countDocuments(engine.store.db, collection.scopePk);
    await engine.store.transaction(async (tx) => {
      const ids = (await documentsAfter(tx, collection.scopePk, "", documents)).map(({ id }) => id);
      await markErased(collectionView(ref, name, tx), ids);
      await deleteScope(tx, collection.scopePk);
    });
  }
  await purge(engine, collection ? [collection.scopePk] : []);
  return { documents };
}

/** Before a bank is deleted: removes what its rows' cascade cannot reach. */
export async function dropOutsideCollections({ engine, bank }: BankRef): Promise<void> {
  for (const collection of await readCollections(engine.store.db, bank)) await dropOutside(engine, collection);
}
