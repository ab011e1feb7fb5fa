import type { Ddl } from "./ddl.ts";

export async function createKeyTables({ table, name }: Ddl): Promise<void> {
  await table("api_keys", [
    `id ${name} primary key`,
    `hash ${name} not null unique`,
    "name text",
    "bank text",
    "scope text",
    "read_only integer not null",
    "created_at bigint not null",
    "revoked_at bigint",
  ]);
}
