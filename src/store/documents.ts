import { slices } from "../core/lists.ts";
import { type Db, inSlices } from "./store.ts";
import { type ChunkRecord, chunkTable, type DocumentRecord, documentTable } from "./tables.ts";

const described = ["id", "title", "format", "metadata", "created_at", "updated_at"] as const;
export type DescribedDocument = Omit<DocumentRecord, "pk" | "scopePk" | "text">;

const inCollection = (db: Db, scopePk: number) => db.selectFrom("documents").where("scope_pk", "=", scopePk);

export async function findDocument(db: Db, scopePk: number, id: string): Promise<DocumentRecord | undefined> {
  const row = await inCollection(db, scopePk).selectAll().where("id", "=", id).executeTakeFirst();
  return row && documentTable.decode(row);
}

/** In id order, without their text. */
export async function documentsAfter(db: Db, scopePk: number, after: string, limit: number) {
  const query = inCollection(db, scopePk).select(described).where("id", ">", after).orderBy("id");
  return (await query.limit(limit).execute()).map(documentTable.decode);
}

export async function countDocuments(db: Db, scopePk: number): Promise<number> {
  const query = inCollection(db, scopePk).select((eb) => eb.fn.countAll<number>().as("count"));
  return (await query.executeTakeFirstOrThrow()).count;
}

export async function saveDocument(tx: Db, document: Omit<DocumentRecord, "pk">): Promise<number> {
  const row = documentTable.encode(document);
  const { pk } = await tx
    .insertInto("documents")
    .values(row)
    .onConflict((conflict) => conflict.columns(["scope_pk", "id"]).doUpdateSet(row))
    .returning("pk")
    .executeTakeFirstOrThrow();
  return pk;
}

/** Its chunks go with it. */
export async function deleteDocument(tx: Db, pk: number): Promise<void> {
  await tx.deleteFrom("documents").where("pk", "=", pk).execute();
}

export async function chunksOf(db: Db, documentPk: number): Promise<ChunkRecord[]> {
  const query = db.selectFrom("chunks").selectAll().where("document_pk", "=", documentPk);
  return (await query.orderBy("pk").execute()).map(chunkTable.decode);
}

export async function insertChunks(tx: Db, chunks: Omit<ChunkRecord, "pk">[]): Promise<ChunkRecord[]> {
  const insert = tx.insertInto("chunks").returningAll();
  return (await inSlices(chunks.map(chunkTable.encode), (slice) => insert.values(slice).execute())).map(
    chunkTable.decode,
  );
}

export async function deleteChunks(tx: Db, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) await tx.deleteFrom("chunks").where("pk", "in", slice).execute();
}

export type CitedChunk = ChunkRecord & Pick<DocumentRecord, "scopePk" | "id" | "title" | "metadata" | "updatedAt">;

function cited(db: Db) {
  return db
    .selectFrom("chunks")
    .innerJoin("documents", "documents.pk", "document_pk")
    .selectAll("chunks")
    .select(["scope_pk", "id", "title", "metadata", "updated_at"]);
}

export async function citedChunksByPk(db: Db, scopePks: number[], pks: number[]): Promise<CitedChunk[]> {
  const read = (slice: number[]) =>
    cited(db).where("scope_pk", "in", scopePks).where("chunks.pk", "in", slice).execute();
  return (await inSlices(pks, read)).map((row) => chunkTable.decode(documentTable.decode(row)));
}

export async function citedChunksByKey(db: Db, scopePk: number, keys: string[]): Promise<CitedChunk[]> {
  const read = (slice: string[]) => cited(db).where("key", "in", slice).where("scope_pk", "=", scopePk).execute();
  return (await inSlices(keys, read)).map((row) => chunkTable.decode(documentTable.decode(row)));
}
