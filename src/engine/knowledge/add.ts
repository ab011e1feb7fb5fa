import { z } from "zod";
import { IngatError, throwIfAborted } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { sameJson } from "../../core/json.ts";
import { pksOf } from "../../core/lists.ts";
import { storable } from "../../core/text.ts";
import type { Chunk } from "../../knowledge/chunk.ts";
import { type CheckedDocument, formatOf } from "../../knowledge/document.ts";
import { splitDocument } from "../../knowledge/split.ts";
import { readCollections } from "../../store/collections.ts";
import { chunksOf, deleteChunks, findDocument, insertChunks, saveDocument } from "../../store/documents.ts";
import { lockScope } from "../../store/scopes.ts";
import type { Db } from "../../store/store.ts";
import type { CollectionRecord, DocumentRecord } from "../../store/tables.ts";
import { reuseName } from "../../store/tombstones.ts";
import type { BankRef, Engine } from "../engine.ts";
import { redacted } from "../write/redaction.ts";
import { collectionView, dropOutside, openCollection } from "./collections.ts";
import { addOutside, indexChunks, matchOutside } from "./indexing.ts";

export const addedResult = z.object({
  id: z.string(),
  status: z.enum(["added", "updated", "unchanged"]),
  chunks: z.int(),
  /** How many of its chunks are new, and so were embedded. */
  changed: z.int(),
});
export type Added = z.infer<typeof addedResult>;

/** A restored document keeps its times. */
type NewDocument = CheckedDocument & { times?: Pick<DocumentRecord, "createdAt" | "updatedAt"> };

interface Prepared {
  content: Pick<DocumentRecord, "id" | "title" | "format" | "text" | "metadata">;
  times: NewDocument["times"];
  chunks: (Chunk & { key: string })[];
}

/** Every document is checked before any is stored. Each is then stored whole, in its own transaction. */
export async function addDocuments(ref: BankRef, name: string, documents: NewDocument[]): Promise<Added[]> {
  const { engine } = ref;
  const prepared: Prepared[] = [];
  for (const document of documents) prepared.push(await prepare(engine, document));
  const collection = await openCollection(ref, name);
  const results: Added[] = [];
  for (const document of prepared) {
    throwIfAborted(ref.signal);
    // A backend gets the new passages first and loses the old ones last, so a search always finds one whole version.
    await addOutside(engine, collection, document.content, document.chunks);
    const result = await engine.store.transaction(async (tx) =>
      (await holdCollection(tx, ref.bank, collection)) ? write(engine, tx, collection, document) : undefined,
    );
    if (!result) {
      await dropOutside(engine, collection);
      throw new IngatError("conflict", `The collection "${name}" was dropped or reindexed during the call.`);
    }
    await reuseName(collectionView(ref, name), ["document", document.content.id]);
    await matchOutside(engine, collection, document.content.id);
    results.push(result);
  }
  await engine.index.embedNew(collection.scopePk);
  return results;
}

/** Locks the collection. False when it is no longer where it was. */
async function holdCollection(tx: Db, bank: string, { scopePk, name, location }: CollectionRecord): Promise<boolean> {
  if (!(await lockScope(tx, { pk: scopePk }))) return false;
  return (await readCollections(tx, bank, [name]))[0]?.location === location;
}

async function prepare(engine: Engine, document: NewDocument): Promise<Prepared> {
  const { id, format = formatOf(id), metadata = {}, times } = document;
  const text = storable(await redacted(engine, document.text));
  const split = await splitDocument({ id, text, format });
  const title = document.title === undefined ? (split.title ?? null) : storable(await redacted(engine, document.title));
  const keyed = split.chunks.map((chunk) => ({ ...chunk, key: digest(id, title ?? "", chunk.heading, chunk.text) }));
  return {
    content: { id, title, format, text, metadata: await redacted(engine, metadata) },
    times,
    chunks: [...new Map(keyed.map((chunk) => [chunk.key, chunk])).values()],
  };
}

async function write(engine: Engine, tx: Db, collection: CollectionRecord, document: Prepared): Promise<Added> {
  const { content, chunks, times } = document;
  const { scopePk } = collection;
  const before = await findDocument(tx, scopePk, content.id);
  const result = { id: content.id, chunks: chunks.length };
  if (before && isSame(before, content)) return { ...result, status: "unchanged", changed: 0 };

  const now = engine.clock.now();
  const row = { ...content, scopePk, createdAt: before?.createdAt ?? now, updatedAt: now, ...times };
  const pk = await saveDocument(tx, row);
  const wanted = new Set(chunks.map(({ key }) => key));
  const stored = await chunksOf(tx, pk);
  const kept = new Map(stored.filter(({ key }) => wanted.has(key)).map((chunk) => [chunk.key, chunk]));
  const gone = stored.filter(({ key }) => !wanted.has(key));
  await deleteChunks(tx, pksOf(gone));
  const fresh = await insertChunks(
    tx,
    chunks.filter(({ key }) => !kept.has(key)).map((chunk) => ({ ...chunk, documentPk: pk })),
  );
  if (collection.location === null) await indexChunks(engine, tx, row, [...kept.values(), ...fresh], gone);
  return { ...result, status: before ? "updated" : "added", changed: fresh.length };
}

function isSame(stored: DocumentRecord, sent: Prepared["content"]): boolean {
  return (["text", "title", "format", "metadata"] as const).every((field) => sameJson(stored[field], sent[field]));
}
