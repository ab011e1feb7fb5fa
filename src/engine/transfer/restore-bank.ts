import { type BankConfig, bankConfigShape } from "../../core/bank.ts";
import { canonicalJson, own } from "../../core/json.ts";
import { unique } from "../../core/lists.ts";
import { parse } from "../../core/shapes.ts";
import { replaceBank } from "../../store/banks.ts";
import { findDocument } from "../../store/documents.ts";
import type { Db } from "../../store/store.ts";
import { insertTombstones, wasErased } from "../../store/tombstones.ts";
import { changeBank, requireBank } from "../banks.ts";
import type { BankRef } from "../engine.ts";
import { addDocuments } from "../knowledge/add.ts";
import { collectionView, findCollection, openCollection } from "../knowledge/collections.ts";
import type { Checked, Outcome } from "./format.ts";
import { rehearse } from "./rehearse.ts";

/** Fills in the settings that the bank lacks. Its own stand, so an old file cannot undo a newer schema. */
export async function restoreBank(ref: BankRef, record: Checked<"bank">, dryRun: boolean): Promise<Outcome> {
  const given = parse(bankConfigShape, record.config, "The bank's configuration");
  const filled = (config: BankConfig): BankConfig => ({
    profiles: { ...given.profiles, ...config.profiles },
    learning: { ...given.learning, ...config.learning },
    learningByScope: config.learningByScope.length > 0 ? config.learningByScope : given.learningByScope,
    flush: { ...given.flush, ...config.flush },
    retention: { ...given.retention, ...config.retention },
    metadata: { ...given.metadata, ...config.metadata },
  });
  const before = (await requireBank(ref)).config;
  const adds = canonicalJson(filled(before)) !== canonicalJson(before);
  if (!dryRun) {
    const row = await changeBank(ref, (config, { annotations }) => ({
      config: adds ? filled(config) : config,
      annotations: { ...record.annotations, ...annotations },
    }));
    const earlier = row.earlierSchemas;
    const merged = Object.entries(record.earlierSchemas).map(([id, hashes]) => [
      id,
      unique([...hashes, ...(own(earlier, id) ?? [])]),
    ]);
    const earlierSchemas = { ...earlier, ...Object.fromEntries(merged) };
    await replaceBank(ref.engine.store.db, row, { earlierSchemas });
  }
  return adds ? "added" : "existing";
}

export async function restoreTombstones(
  { engine, bank }: BankRef,
  records: Checked<"tombstone">[],
  dryRun: boolean,
): Promise<Outcome[]> {
  const insert = (tx: Db) => insertTombstones(tx, bank, records);
  const added = await (dryRun ? rehearse(engine, insert) : engine.store.transaction(insert));
  return records.map(({ hash }) => (added.has(hash) ? "added" : "existing"));
}

export async function restoreCollection(
  ref: BankRef,
  record: Checked<"collection">,
  dryRun: boolean,
): Promise<Outcome> {
  if (await findCollection(ref, record.name)) return "existing";
  if (!dryRun) await openCollection(ref, record.name);
  return "added";
}

export async function restoreDocument(ref: BankRef, record: Checked<"document">, dryRun: boolean): Promise<Outcome> {
  const collection = await findCollection(ref, record.collection);
  const stored = collection && (await findDocument(ref.engine.store.db, collection.scopePk, record.id));
  if (stored && stored.updatedAt >= record.updatedAt) return "existing";
  if (await wasErased(collectionView(ref, record.collection), ["document", record.id], record.updatedAt))
    return "erased";
  if (dryRun) return "added";
  const times = { createdAt: record.createdAt, updatedAt: record.updatedAt };
  const [added] = await addDocuments(ref, record.collection, [{ ...record, times }]);
  return added?.status === "unchanged" ? "existing" : "added";
}
