import { sql } from "kysely";
import { slices } from "../../core/lists.ts";
import { type Db, inSlices, type Store } from "../store.ts";
import { parameter } from "./sql.ts";
import { logRemovals, outdateCaches, takeVersions } from "./versions.ts";

export interface NewEntry {
  sourcePk: number;
  archived: boolean;
  record: Uint8Array;
  text: string;
}

/** Writes `entries` and drops those of `gone`. An entry whose text is unchanged keeps its vectors. */
export async function writeEntries(
  tx: Db,
  scopePk: number,
  source: string,
  entries: NewEntry[],
  gone: number[],
): Promise<void> {
  const wanted = new Map(entries.map((entry) => [entry.sourcePk, entry]));
  const stored = await inSlices([...wanted.keys(), ...gone], (pks) =>
    tx
      .selectFrom("search_entries")
      .select(["pk", "source_pk", "archived", "record", "text"])
      .where("scope_pk", "=", scopePk)
      .where("source", "=", source)
      .where("source_pk", "in", pks)
      .execute(),
  );
  const dropped: number[] = [];
  const left: number[] = [];
  for (const old of stored) {
    const entry = wanted.get(old.source_pk);
    const sameText = entry?.text === old.text;
    if (!sameText) dropped.push(old.pk);
    if (!sameText || entry.archived !== Boolean(old.archived)) left.push(old.pk);
    if (sameText && entry.archived === Boolean(old.archived) && Buffer.compare(entry.record, old.record) === 0) {
      wanted.delete(old.source_pk);
    }
  }
  for (const pks of slices(dropped)) await tx.deleteFrom("search_entries").where("pk", "in", pks).execute();
  await logRemovals(tx, scopePk, left);
  if (wanted.size > 0) await upsertEntries(tx, scopePk, source, [...wanted.values()]);
}

async function upsertEntries(tx: Db, scopePk: number, source: string, entries: NewEntry[]): Promise<void> {
  const first = await takeVersions(tx, scopePk, entries.length);
  const rows = entries.map(({ sourcePk, archived, record, text }, i) => ({
    scope_pk: scopePk,
    source,
    source_pk: sourcePk,
    archived: archived ? (1 as const) : (0 as const),
    version: first + i,
    embedder_pk: 0,
    record,
    text,
  }));
  for (const slice of slices(rows, 200)) {
    await tx
      .insertInto("search_entries")
      .values(slice)
      .onConflict((conflict) =>
        conflict.columns(["scope_pk", "source", "source_pk"]).doUpdateSet((eb) => ({
          archived: eb.ref("excluded.archived"),
          version: eb.ref("excluded.version"),
          record: eb.ref("excluded.record"),
        })),
      )
      .execute();
  }
}

export async function eraseEntries(tx: Db, scopePk: number, source: string, sourcePks: number[]): Promise<void> {
  if (sourcePks.length === 0) return;
  for (const pks of slices(sourcePks)) {
    await tx
      .deleteFrom("search_entries")
      .where("scope_pk", "=", scopePk)
      .where("source", "=", source)
      .where("source_pk", "in", pks)
      .execute();
  }
  await outdateCaches(tx, scopePk);
}

/** Many entries in one row: their records end to end, and likewise their codes. */
export interface EntryPage {
  pks: number[];
  records: Uint8Array;
  codeLengths: number[];
  codes: Uint8Array;
  lastVersion: number;
}

export interface Tier {
  scopePk: number;
  archived: boolean;
  /** Only the entries of this source. */
  source?: string;
  /** Whose codes to read; 0 reads none. */
  embedderPk: number;
}

export const entriesPerPage = 2000;

/** The entries written after a version. The database joins them up, since a driver's cost is mostly per row. */
export async function readEntryPage(store: Store, tier: Tier, after: number): Promise<EntryPage | undefined> {
  const p = (n: number) => parameter(store, n);
  const sqlite = store.kind === "sqlite";
  const bytes = (column: string) =>
    sqlite ? `cast(group_concat(${column}, '') as blob)` : `string_agg(${column}, '')`;
  const list = (column: string) => `string_agg(cast(${column} as text), ',')`;
  const [page] = await store.query<{
    pks: string | null;
    records: Uint8Array;
    lengths: string;
    codes: Uint8Array | null;
    last: number;
  }>(
    `select ${list("pk")} as pks, ${bytes("record")} as records, max(version) as last,
       ${list("coalesce(length(codes), 0)")} as lengths, ${bytes("codes")} as codes
     from (
       select pk, version, record,
         (select codes from ${store.table("search_codes")} c where c.entry_pk = e.pk and c.embedder_pk = ${p(4)}) as codes
       from ${store.table("search_entries")} e
       where scope_pk = ${p(1)} and archived = ${p(2)} and version > ${p(3)} and ${p(5)} in ('', source)
       order by version limit ${entriesPerPage}
     ) page`,
    [tier.scopePk, Number(tier.archived), after, tier.embedderPk, tier.source ?? ""],
  );
  if (!page?.pks) return undefined;
  return {
    pks: JSON.parse(`[${page.pks}]`),
    records: page.records,
    codeLengths: JSON.parse(`[${page.lengths}]`),
    codes: page.codes ?? new Uint8Array(),
    lastVersion: page.last,
  };
}

export async function readEntryTexts(db: Db, scopePk: number, pks: number[]): Promise<Map<number, string>> {
  const rows = await inSlices(pks, (slice) =>
    db
      .selectFrom("search_entries")
      .select(["pk", "text"])
      .where("scope_pk", "=", scopePk)
      .where("pk", "in", slice)
      .execute(),
  );
  return new Map(rows.map(({ pk, text }) => [pk, text]));
}

/** The scopes that have entries, or only those whose entries an older release made. */
export async function indexedScopes(db: Db, which: { outdated: boolean; scopePk?: number }): Promise<number[]> {
  let rows = db.selectFrom("search_scopes").select("scope_pk");
  // A literal, so that the planner can use the partial index.
  if (which.outdated) rows = rows.where(sql<boolean>`outdated = 1`);
  if (which.scopePk !== undefined) rows = rows.where("scope_pk", "=", which.scopePk);
  return (await rows.execute()).map((row) => row.scope_pk);
}

/** A page of a walk over a scope's entries. */
export function readRecords(db: Db, scopePk: number, after = { source: "", source_pk: 0 }) {
  return db
    .selectFrom("search_entries")
    .select(["pk", "source", "source_pk", "record", "text"])
    .where("scope_pk", "=", scopePk)
    .where(sql<boolean>`(source, source_pk) > (${after.source}, ${after.source_pk})`)
    .orderBy("source")
    .orderBy("source_pk")
    .limit(200)
    .execute();
}

/** Swaps in what was made anew of an entry, unless a writer has changed it meanwhile. Its old vectors serve until it has new ones. */
export async function replaceRecord(
  tx: Db,
  {
    old,
    record,
    text,
    embedAgain,
  }: { old: { pk: number; record: Uint8Array }; record: Uint8Array; text: string; embedAgain: boolean },
): Promise<void> {
  const change = { record, text, ...(embedAgain && { embedder_pk: 0 }) };
  await tx
    .updateTable("search_entries")
    .set(change)
    .where("pk", "=", old.pk)
    .where("record", "=", old.record)
    .execute();
}

export async function markUpToDate(db: Db, scopePk: number): Promise<void> {
  await db.updateTable("search_scopes").set({ outdated: 0 }).where("scope_pk", "=", scopePk).execute();
}
