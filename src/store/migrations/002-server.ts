import type { Ddl } from "./ddl.ts";

/** `../tables.ts` and `../memory-bank/tables.ts` say what each column means. */
export async function createServerTables(ddl: Ddl): Promise<void> {
  await createFeedTables(ddl);
  await upgradeQueueTables(ddl);
  await ddl.table("collection_readers", [
    `scope_pk bigint not null primary key ${ddl.ownedBy("scopes")}`,
    "readers text not null",
  ]);
  await ddl.table("memory_bank_deletes", [
    `revision_pk bigint not null primary key ${ddl.ownedBy("revisions")}`,
    "due_at bigint not null",
  ]);
  if (ddl.kind === "sqlite") await countRemovals(ddl);
}

async function createFeedTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  const bank = `bank ${name} not null ${ownedBy("banks", "name")}`;
  await table("feeds", [`${bank} primary key`, "head bigint not null", "pruned bigint not null default 0"]);
  await table("changes", [
    pk,
    bank,
    "position bigint",
    "type text not null",
    "kind text not null",
    "memory_id text",
    "profile text",
    "field text",
    "events integer",
    "scope_pk bigint not null",
    "scope_id text not null",
    "pairs text not null",
    "created_at bigint not null",
  ]);
  await index("changes", "in_order", "bank, position, pk");
  await table("webhooks", [
    bank,
    `id ${name} not null`,
    "origin text not null",
    "position bigint not null",
    "attempts integer not null",
    "error text",
    "due_at bigint not null",
    "primary key (bank, id)",
  ]);
}

async function upgradeQueueTables({ table, index, run, qualified, name, ownedBy }: Ddl): Promise<void> {
  await run(`drop index ${qualified("jobs_by_due")}`);
  await index("jobs", "by_due", "due_at", { where: "parked = 0" });
  await index("jobs", "in_order", "scope_pk, pk, due_at", { where: "parked = 0" });
  await table("rejection_counts", [
    `bank ${name} not null primary key ${ownedBy("banks", "name")}`,
    "total bigint not null",
  ]);
  await table("scope_usage", [
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `model ${name} not null`,
    "calls bigint not null",
    "input_tokens bigint not null",
    "output_tokens bigint not null",
    "primary key (scope_pk, model)",
  ]);
}

/** Counts what removes users' text, so that `../sqlite/scrub.ts` can tell whether the file may still hold any. */
async function countRemovals({ table, run }: Ddl): Promise<void> {
  await table("rewrites", ["removals bigint not null", "scrubbed bigint not null", "started_at bigint not null"]);
  // A store that was in use before may hold anything.
  await run("insert into rewrites select exists (select 1 from banks), 0, 0");
  const count = (name: string, when: string) =>
    run(`create trigger ${name} after ${when} begin update rewrites set removals = removals + 1; end`);
  for (const name of ["banks", "scopes", "events", "memories", "revisions", "sessions", "items", "documents"]) {
    await count(`${name}_deleted`, `delete on ${name}`);
  }
  const overwritten = {
    events: ["text", "payload", "metadata"],
    memories: ["metadata", "annotations"],
    sessions: ["state", "metadata", "annotations"],
    items: ["value"],
    documents: ["title", "text", "metadata"],
  };
  for (const [name, columns] of Object.entries(overwritten)) {
    const lost = columns.map((column) => `(old.${column} is not new.${column} and old.${column} != '{}')`);
    await count(`${name}_overwritten`, `update of ${columns.join(", ")} on ${name} when ${lost.join(" or ")}`);
  }
}
