import { slices } from "../../core/lists.ts";
import { type Db, inSlices } from "../store.ts";
import type { ChunkRow, DocumentRow } from "./tables.ts";

const described = ["id", "title", "format", "metadata", "created_at", "updated_at"] as const;
export type DescribedDocument = Pick<DocumentRow, (typeof described)[number]>;

const inCollection = (db: Db, scopePk: number) => db.selectFrom("documents").where("scope_pk", "=", scopePk);

export function findDocument(db: Db, scopePk: number, id: string): Promise<DocumentRow | undefined> {
  return inCollection(db, scopePk).selectAll().where("id", "=", id).executeTakeFirst();
}

/** In id order, without their text. */
export function documentsAfter(db: Db, scopePk: number, after: string, limit: number): Promise<DescribedDocument[]> {
  return inCollection(db, scopePk).select(described).where("id", ">", after).orderBy("id").limit(limit).execute();
}

export async function countDocuments(db: Db, scopePk: number): Promise<number> {
  const query = inCollection(db, scopePk).select((eb) => eb.fn.countAll<number>().as("count"));
  return (await query.executeTakeFirstOrThrow()).count;
}

export async function saveDocument(tx: Db, row: Omit<DocumentRow, "pk">): Promise<number> {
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

export function chunksOf(db: Db, documentPk: number): Promise<ChunkRow[]> {
  return db.selectFrom("chunks").selectAll().where("document_pk", "=", documentPk).orderBy("pk").execute();
}

export function insertChunks(tx: Db, chunks: Omit<ChunkRow, "pk">[]): Promise<ChunkRow[]> {
  return inSlices(chunks, (slice) => tx.insertInto("chunks").values(slice).returningAll().execute());
}

export async function deleteChunks(tx: Db, pks: number[]): Promise<void> {
  for (const slice of slices(pks)) await tx.deleteFrom("chunks").where("pk", "in", slice).execute();
}

export type CitedChunk = ChunkRow & Pick<DocumentRow, "scope_pk" | "id" | "title" | "metadata" | "updated_at">;

function cited(db: Db) {
  return db
    .selectFrom("chunks")
    .innerJoin("documents", "documents.pk", "document_pk")
    .selectAll("chunks")
    .select(["scope_pk", "id", "title", "metadata", "updated_at"]);
}

export function citedChunksByPk(db: Db, pks: number[]): Promise<CitedChunk[]> {
  return inSlices(pks, (slice) => cited(db).where("chunks.pk", "in", slice).execute());
}

export async function citedChunksByKey(db: Db, scopePk: number, keys: string[]): Promise<CitedChunk[]> {
  const chunks = await inSlices(keys, (slice) => cited(db).where("key", "in", slice).execute());
  return chunks.filter((chunk) => chunk.scope_pk === scopePk);
}
