import type { Ddl } from "./ddl.ts";

/** `../tables.ts` says what each column means. */
export async function createCoreTables(ddl: Ddl): Promise<void> {
  await ddl.table("migrations", ["version integer primary key", "applied_at bigint not null"]);
  await createScopeTables(ddl);
  await createEventTables(ddl);
  await createMemoryTables(ddl);
  await createQueueTables(ddl);
}

async function createScopeTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  await table("banks", [
    `name ${name} not null primary key`,
    `id ${name} not null unique`,
    "config text not null",
    "config_tag text not null",
    "earlier_schemas text not null",
    "annotations text not null",
    "maintained_at bigint not null default 0",
    "created_at bigint not null",
    "updated_at bigint not null",
  ]);
  await table("scopes", [
    pk,
    `bank ${name} not null ${ownedBy("banks", "name")}`,
    `key ${name} not null`,
    "sequence bigint not null default 0",
    "erasures bigint not null default 0",
    "profiles text not null default '[]'",
    "lease text",
    "lease_until bigint not null default 0",
    "created_at bigint not null",
    "unique (bank, key)",
  ]);
  await table("scope_pairs", [
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `pair ${name} not null`,
    "primary key (pair, scope_pk)",
  ]);
  await index("scope_pairs", "by_scope", "scope_pk");
}

async function createEventTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  await table("events", [
    pk,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `id ${name} not null`,
    "sequence bigint not null",
    "type text not null",
    "role text not null",
    "speaker text",
    "text text not null",
    "payload text",
    "metadata text not null",
    `session ${name}`,
    "position bigint",
    "time bigint not null",
    "utc_offset integer not null",
    "origin_pk bigint",
    "learnable smallint not null",
    "spent text",
    "state text not null",
    "recorded_at bigint not null",
    "recalled_at bigint not null",
    "expires_at bigint",
    "unique (scope_pk, id)",
  ]);
  await index("events", "in_order", "scope_pk, pk");
  await index("events", "by_time", "scope_pk, state, time, sequence");
  await index("events", "by_session", "scope_pk, session, position", { where: "session is not null" });
  await index("events", "by_recall", "recalled_at", { where: "state = 'active'" });
  await index("events", "by_origin", "origin_pk", { where: "origin_pk is not null" });
  await index("events", "by_expiry", "expires_at", { where: "expires_at is not null" });

  await table("sessions", [
    pk,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `id ${name} not null`,
    "state text not null",
    "metadata text not null",
    "annotations text not null",
    "next_position bigint not null",
    "summarized_to bigint not null default 0",
    "archive_due smallint not null default 0",
    "created_at bigint not null",
    "updated_at bigint not null",
    "ended_at bigint",
    "expires_at bigint",
    "unique (scope_pk, id)",
  ]);
  await index("sessions", "in_order", "scope_pk, pk");
  await index("sessions", "by_id", "id");
  await index("sessions", "by_expiry", "expires_at", { where: "expires_at is not null" });
  await index("sessions", "open", "updated_at", { where: "ended_at is null" });

  await table("tombstones", [
    `bank ${name} not null ${ownedBy("banks", "name")}`,
    `hash ${name} not null`,
    "primary key (bank, hash)",
  ]);
}

async function createMemoryTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  await table("memories", [
    pk,
    `bank ${name} not null`,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `id ${name} not null`,
    "kind text not null",
    `subject ${name}`,
    `field ${name}`,
    "value text",
    "text text not null",
    `text_hash ${name}`,
    "topics text not null",
    "metadata text not null",
    "annotations text not null",
    "said_at bigint not null",
    "happened_on text",
    "version bigint not null",
    "history_from bigint",
    "archived smallint not null",
    "created_at bigint not null",
    "updated_at bigint not null",
    "recalled_at bigint not null",
    "expires_at bigint",
    "unique (bank, id)",
  ]);
  await index("memories", "in_order", "scope_pk, pk");
  await index("memories", "by_slot", "scope_pk, kind, subject, field", { unique: true });
  await index("memories", "by_text", "scope_pk, text_hash", { where: "text_hash is not null" });
  await index("memories", "retired", "scope_pk, said_at", { where: "value is null" });
  await index("memories", "by_field", "scope_pk, field", { where: "field is not null" });
  await index("memories", "by_expiry", "expires_at", { where: "expires_at is not null" });

  await table("revisions", [
    pk,
    `memory_pk bigint not null ${ownedBy("memories")}`,
    `id ${name} not null`,
    "op text not null",
    "fragment text",
    "restates smallint not null",
    "restores text",
    "value text",
    "standing smallint not null",
    "context text",
    "said_at bigint not null",
    "sequence bigint not null",
    "ordinal bigint not null",
    "happened_on text",
    "author text not null",
    "labels text not null",
    `job_id ${name}`,
    "created_at bigint not null",
    "expires_at bigint",
    "unique (memory_pk, id)",
  ]);
  await index("revisions", "by_job", "job_id", { where: "job_id is not null" });
  await index("revisions", "by_expiry", "expires_at", { where: "expires_at is not null" });

  await table("sources", [
    pk,
    `revision_pk bigint not null ${ownedBy("revisions")}`,
    `event_pk bigint ${ownedBy("events")}`,
    "quote_start integer",
    "quote_end integer",
    `basis_pk bigint ${ownedBy("revisions")}`,
  ]);
  await index("sources", "by_revision", "revision_pk");
  await index("sources", "by_event", "event_pk", { where: "event_pk is not null" });
  await index("sources", "by_basis", "basis_pk", { where: "basis_pk is not null" });
}

async function createQueueTables({ table, index, pk, name, ownedBy }: Ddl): Promise<void> {
  await table("jobs", [
    pk,
    `id ${name} not null unique`,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    "kind text not null",
    `batch ${name}`,
    "options text not null",
    "size bigint not null",
    "held smallint not null",
    "parked smallint not null",
    "due_at bigint not null",
    "attempts integer not null",
    "error_code text",
    "error text",
    "created_at bigint not null",
  ]);
  await index("jobs", "by_scope", "scope_pk, batch");
  // With `parked` first, SQLite would use it to look for one scope's jobs among everyone's.
  await index("jobs", "by_due", "due_at, parked");

  await table("job_events", [
    `job_pk bigint not null ${ownedBy("jobs")}`,
    `event_pk bigint not null ${ownedBy("events")}`,
    "primary key (job_pk, event_pk)",
  ]);
  await index("job_events", "by_event", "event_pk");

  await table("rejections", [
    pk,
    `scope_pk bigint not null ${ownedBy("scopes")}`,
    `job_id ${name} not null`,
    "detail text not null",
    "created_at bigint not null",
  ]);
  await index("rejections", "by_scope", "scope_pk, pk");

  await table("usage", [
    `bank ${name} not null ${ownedBy("banks", "name")}`,
    `model ${name} not null`,
    "calls bigint not null",
    "input_tokens bigint not null",
    "output_tokens bigint not null",
    "primary key (bank, model)",
  ]);
}
