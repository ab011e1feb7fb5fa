import { IngatError, messageOf } from "../../core/errors.ts";
import { pgvectorSchema } from "../search/vectors.ts";
import type { Ddl } from "./ddl.ts";

/** `../search/tables.ts` says what each column means. */
export async function createSearchTables(ddl: Ddl): Promise<void> {
  const { table, index, pk, name, bytes, ownedBy } = ddl;
  await table("embedders", [pk, "id text not null", "dimensions integer not null", `role ${name} unique`]);
  await table("search_scopes", [
    `scope_pk bigint not null primary key ${ownedBy("scopes")}`,
    "version bigint not null",
    "horizon bigint not null",
    "removed text not null",
  ]);
  await table("search_entries", [
    pk,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `source ${name} not null`,
    "source_pk bigint not null",
    "archived smallint not null",
    "version bigint not null",
    "embedder_pk bigint not null",
    `record ${bytes} not null`,
    "text text not null",
    "unique (scope_pk, source, source_pk)",
  ]);
  await index("search_entries", "by_version", "scope_pk, archived, version, source");
  await index("search_entries", "waiting", "scope_pk, pk", { where: "embedder_pk = 0" });

  const owners = [`entry_pk bigint not null ${ownedBy("search_entries")}`, "embedder_pk bigint not null"];
  await table("search_codes", [...owners, `codes ${bytes} not null`, "primary key (entry_pk, embedder_pk)"]);
  await table("search_vectors", [
    ...owners,
    "part integer not null",
    `vector ${ddl.kind === "sqlite" ? bytes : await installPgvector(ddl)} not null`,
    "primary key (entry_pk, embedder_pk, part)",
  ]);
}

/** Returns the name of the `vector` type, whichever schema holds it. */
async function installPgvector({ tx, run }: Ddl): Promise<string> {
  if ((await pgvectorSchema(tx)) === undefined) {
    await run("create extension vector").catch((cause) => {
      const fix = "Install pgvector on the server, and have an administrator run `create extension vector`.";
      throw new IngatError("store_unavailable", `pgvector is missing (${messageOf(cause)}). ${fix}`, {
        cause,
        retryable: false,
      });
    });
  }
  return `${await pgvectorSchema(tx)}.vector`;
}
