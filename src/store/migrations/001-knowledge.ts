import type { Ddl } from "./ddl.ts";

/** `../knowledge/tables.ts` says what each column means. */
export async function createKnowledgeTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  await table("collections", [
    `scope_pk bigint not null primary key ${ownedBy("scopes")}`,
    "backend text",
    "location text",
    "embedder text",
  ]);
  await table("documents", [
    pk,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `id ${name} not null`,
    "title text",
    "format text not null",
    "text text not null",
    "metadata text not null",
    "created_at bigint not null",
    "updated_at bigint not null",
    "unique (scope_pk, id)",
  ]);
  await table("chunks", [
    pk,
    `document_pk bigint not null ${ownedBy("documents")}`,
    `key ${name} not null`,
    "heading text not null",
    "text text not null",
    "unique (key, document_pk)",
  ]);
  await index("chunks", "by_document", "document_pk");
}
