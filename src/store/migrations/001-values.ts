import type { Ddl } from "./ddl.ts";

/** `../values/tables.ts` says what each column means. */
export async function createValueTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  await table("items", [
    pk,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `address ${name} not null`,
    `namespace ${name} not null`,
    "key text not null",
    "value text not null",
    "text text not null",
    "created_at bigint not null",
    "updated_at bigint not null",
    "expires_at bigint",
    "unique (scope_pk, address)",
  ]);
  await index("items", "in_order", "scope_pk, namespace, pk");
  await index("items", "expiring", "expires_at", { where: "expires_at is not null" });
}
