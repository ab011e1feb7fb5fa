import { sql } from "kysely";
import { pksOf, slices } from "../../core/lists.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import type { Db, Store } from "../store.ts";
import { amongIntegers, parameter } from "./sql.ts";
import { takeVersions } from "./versions.ts";

export interface WaitingEntry {
  pk: number;
  scope_pk: number;
  text: string;
  record: Uint8Array;
}

export interface EmbeddedEntry {
  pk: number;
  text: string;
  vectors: Float32Array[];
  codes: Uint8Array;
}

// A literal, so that the planner can use the partial index.
const waiting = sql<boolean>`embedder_pk = 0`;

/** With `zeroAt`, only the entries whose record has a zero at that offset. */
export function readWaiting(
  db: Db,
  scopePk: number,
  afterPk: number,
  limit: number,
  zeroAt?: number,
): Promise<WaitingEntry[]> {
  return db
    .selectFrom("search_entries")
    .select(["pk", "scope_pk", "text", "record"])
    .where(waiting)
    .$if(zeroAt !== undefined, (rows) =>
      rows.where(sql`substr(record, ${sql.lit((zeroAt ?? 0) + 1)}, 1)`, "=", Buffer.of(0)),
    )
    .where("scope_pk", "=", scopePk)
    .where("pk", ">", afterPk)
    .orderBy("pk")
    .limit(limit)
    .execute();
}

export async function scopesWaiting(db: Db): Promise<number[]> {
  const rows = await db.selectFrom("search_entries").select("scope_pk").distinct().where(waiting).execute();
  return rows.map((row) => row.scope_pk);
}

export async function countWaiting(db: Db, bank: string, scopePk?: number): Promise<number> {
  const { count } = await db
    .selectFrom("search_entries")
    .innerJoin("scopes", "scopes.pk", "scope_pk")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where(waiting)
    .where("bank", "=", bank)
    .$if(scopePk !== undefined, (rows) => rows.where("scope_pk", "=", scopePk as number))
    .executeTakeFirstOrThrow();
  return count;
}

/** Needs the scope's lock. Skips what was erased, or embedded by someone else, meanwhile. Returns how many it kept. */
export async function writeVectors(
  store: Store,
  tx: Db,
  { scopePk, embedderPk, active }: { scopePk: number; embedderPk: number; active: boolean },
  embedded: EmbeddedEntry[],
): Promise<number> {
  const open = await tx
    .selectFrom("search_entries")
    .select(["pk", "text"])
    .where("scope_pk", "=", scopePk)
    .where("pk", "in", pksOf(embedded))
    .where("embedder_pk", active ? "=" : "!=", active ? 0 : embedderPk)
    .execute();
  // After a restore, a key can name another text.
  const kept = embedded.filter((entry) => open.some(({ pk, text }) => pk === entry.pk && text === entry.text));
  if (kept.length === 0) return 0;
  await tx.updateTable("search_entries").set({ embedder_pk: embedderPk }).where("pk", "in", pksOf(kept)).execute();

  // An entry that an older release embedded has vectors to replace.
  for (const table of ["search_codes", "search_vectors"] as const) {
    await tx.deleteFrom(table).where("entry_pk", "in", pksOf(kept)).where("embedder_pk", "=", embedderPk).execute();
  }
  const owner = (pk: number) => ({ entry_pk: pk, embedder_pk: embedderPk });
  await tx
    .insertInto("search_codes")
    .values(kept.map(({ pk, codes }) => ({ ...owner(pk), codes })))
    .execute();
  const rows = kept.flatMap(({ pk, vectors }) => vectors.map((vector, part) => ({ ...owner(pk), part, vector })));
  for (const slice of slices(rows, 100)) {
    await pauseIfBusy();
    await tx
      .insertInto("search_vectors")
      .values(slice.map((row) => ({ ...row, vector: storedVector(store, row.vector) })))
      .execute();
  }
  if (active) await renumber(tx, scopePk, kept);
  return kept.length;
}

/** Gives entries new versions in their present order, so that caches read them again. */
async function renumber(tx: Db, scopePk: number, entries: { pk: number }[]): Promise<void> {
  const first = await takeVersions(tx, scopePk, entries.length);
  const steps = entries.map(({ pk }, i) => sql`when ${pk} then ${sql.lit(i)}`);
  await tx
    .updateTable("search_entries")
    .set({ version: sql`cast(${first} as bigint) + case pk ${sql.join(steps, sql` `)} end` })
    .where("pk", "in", pksOf(entries))
    .execute();
}

function storedVector(store: Store, vector: Float32Array): Uint8Array | string {
  if (store.kind === "sqlite") return new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength);
  // Nine decimals are past float32's precision for a unit vector, and print several times faster than seventeen digits.
  return `[${Array.from(vector, (value) => `${Math.round(value * 1e9)}e-9`).join(",")}]`;
}

/** The quoted name of the schema that holds pgvector, which need not be on the search path. */
export async function pgvectorSchema(db: Db): Promise<string | undefined> {
  const { rows } = await sql<{ name: string }>`
    select extnamespace::regnamespace::text as name from pg_catalog.pg_extension where extname = 'vector'`.execute(db);
  return rows[0]?.name;
}

/** The exact cosine of each window of these entries. */
export type ReadCosines = (
  embedderPk: number,
  query: Float32Array,
  entryPks: number[],
) => Promise<{ pk: number; part: number; cosine: number }[]>;

export async function cosineReader(store: Store): Promise<ReadCosines> {
  const from = `from ${store.table("search_vectors")}
    where embedder_pk = ${parameter(store, 1)} and entry_pk ${amongIntegers(store, 2)}`;
  if (store.kind === "postgres") {
    const text = `select entry_pk as pk, part, ${await pgvectorSchema(store.db)}.inner_product(vector, $3) as cosine ${from}`;
    return (embedderPk, query, pks) => store.query(text, [embedderPk, JSON.stringify(pks), storedVector(store, query)]);
  }
  const text = `select json_group_array(json_array(entry_pk, part)) as windows,
    cast(group_concat(vector, '') as blob) as vectors ${from}`;
  return async (embedderPk, query, pks) => {
    const [row] = await store.query<{ windows: string; vectors: Uint8Array | null }>(text, [
      embedderPk,
      JSON.stringify(pks),
    ]);
    if (!row?.vectors) return [];
    // A copy, since the driver's bytes may not be aligned.
    const values = new Float32Array(new Uint8Array(row.vectors).buffer);
    return (JSON.parse(row.windows) as [number, number][]).map(([pk, part], n) => {
      let cosine = 0;
      for (let i = 0, at = n * query.length; i < query.length; i++, at++) {
        cosine += (query[i] as number) * (values[at] as number);
      }
      return { pk, part, cosine };
    });
  };
}
