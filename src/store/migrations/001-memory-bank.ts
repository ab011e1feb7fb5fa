import type { Ddl } from "./ddl.ts";

export async function createMemoryBankTables({ table, index, name, ownedBy }: Ddl): Promise<void> {
  await table("memory_bank_operations", [
    `id ${name} not null primary key`,
    `bank ${name} not null ${ownedBy("banks", "name")}`,
    `scope_pk bigint ${ownedBy("scopes")}`,
    "owner text",
    "parent text not null",
    "outcome text not null",
    "created_at bigint not null",
  ]);
  await index("memory_bank_operations", "by_age", "bank, created_at");
  await index("memory_bank_operations", "by_scope", "scope_pk");

  await table("memory_bank_session_ids", [
    `bank ${name} not null`,
    `id ${name} not null`,
    `session_pk bigint not null unique ${ownedBy("sessions")}`,
    "primary key (bank, id)",
  ]);

  // Only this API lists a whole bank's memories.
  await index("memories", "by_age", "bank, created_at, pk");
}
