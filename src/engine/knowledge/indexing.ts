import type { DocumentPassages } from "../../knowledge/backend.ts";
import type { Chunk } from "../../knowledge/chunk.ts";
import { indexedText } from "../../knowledge/split.ts";
import type { Entry } from "../../recall/record.ts";
import { chunksOf, findDocument } from "../../store/documents.ts";
import type { Db } from "../../store/store.ts";
import type { ChunkRecord, CollectionRecord, DocumentRecord } from "../../store/tables.ts";
import type { Engine } from "../engine.ts";
import { embedderMismatch, outsideOf } from "./collections.ts";

type Indexed = Pick<DocumentRecord, "id" | "title" | "metadata">;
type KeyedChunk = Chunk & { key: string };

export function chunkEntry(document: Indexed & Pick<DocumentRecord, "updatedAt">, chunk: ChunkRecord): Entry {
  return {
    kind: "document",
    pk: chunk.pk,
    text: indexedText(document.title, chunk),
    time: document.updatedAt,
    metadata: document.metadata,
  };
}

/** Puts a document's chunks in the built-in index, and takes those that are `gone` out of it. */
export function indexChunks(
  { index }: Engine,
  tx: Db,
  document: Omit<DocumentRecord, "pk">,
  chunks: ChunkRecord[],
  gone: ChunkRecord[] = [],
): Promise<void> {
  return index.putEntries(tx, document.scopePk, "document", [
    ...chunks.map((chunk) => chunkEntry(document, chunk)),
    ...gone.map((chunk) => ({ ...chunkEntry(document, chunk), text: "" })),
  ]);
}

function passagesOf({ id, title, metadata }: Indexed, chunks: KeyedChunk[]): DocumentPassages {
  const passages = chunks.map((chunk) => ({ key: chunk.key, text: indexedText(title, chunk) }));
  return { id, metadata: metadata, passages };
}

export async function addOutside(
  engine: Engine,
  collection: CollectionRecord,
  document: Indexed,
  chunks: KeyedChunk[],
): Promise<void> {
  const { embedder } = engine;
  const outside = outsideOf(engine, collection);
  if (!outside) return;
  const mismatch = embedderMismatch(engine, collection);
  if (mismatch || !embedder) throw mismatch;
  await outside.backend.add(outside.location, passagesOf(document, chunks), (texts) =>
    embedder.embed(texts, { purpose: "document" }),
  );
}

/** Makes the backend hold what the store now holds of a document, which also mends what a crash or a race left. */
export async function matchOutside(engine: Engine, collection: CollectionRecord, id: string): Promise<void> {
  const outside = outsideOf(engine, collection);
  if (!outside) return;
  const { db } = engine.store;
  for (let matched: string | undefined; ; ) {
    const document = await findDocument(db, collection.scopePk, id);
    const chunks = document ? await chunksOf(db, document.pk) : [];
    const wanted = document ? passagesOf(document, chunks) : { id, metadata: {}, passages: [] };
    // Another writer may have replaced it meanwhile, and lost its passages to this pruning.
    const version = JSON.stringify(wanted);
    if (version === matched) return;
    if (document) await addOutside(engine, collection, document, chunks);
    await outside.backend.prune(outside.location, wanted);
    matched = version;
  }
}
