import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import { IngatError, messageOf } from "../../core/errors.ts";
import { present } from "../../core/json.ts";
import { pksOf } from "../../core/lists.ts";
import type { Page } from "../../core/shapes.ts";
import { describeLifetime } from "../../core/time.ts";
import type { DocumentInfo } from "../../knowledge/document.ts";
import {
  chunksOf,
  type DescribedDocument,
  deleteDocument,
  documentsAfter,
  findDocument,
} from "../../store/documents.ts";
import { lockScope } from "../../store/scopes.ts";
import type { BankRef } from "../engine.ts";
import { purge } from "../write/scope.ts";
import { collectionView, markErased, outsideOf, requireCollection } from "./collections.ts";
import { matchOutside } from "./indexing.ts";

function describeDocument(row: DescribedDocument): DocumentInfo {
  return {
    id: row.id,
    ...present({ title: row.title }),
    format: row.format,
    metadata: row.metadata,
    ...describeLifetime(row),
  };
}

export async function listDocuments(
  ref: BankRef,
  { collection, limit, cursor }: { collection: string; limit: number; cursor?: string },
): Promise<Page<DocumentInfo>> {
  const { scopePk } = await requireCollection(ref, collection);
  const rows = await documentsAfter(ref.engine.store.db, scopePk, readCursor(cursor, z.string()) ?? "", limit + 1);
  return toPage(rows, limit, describeDocument, (row) => row.id);
}

export async function getDocument(ref: BankRef, name: string, id: string): Promise<DocumentInfo & { text: string }> {
  const row = await findDocument(ref.engine.store.db, (await requireCollection(ref, name)).scopePk, id);
  if (!row) throw new IngatError("not_found", `The collection "${name}" has no document "${id}".`);
  return { ...describeDocument(row), text: row.text };
}

/** What is already gone is no error, so that a call can be repeated. */
export async function removeDocuments(ref: BankRef, name: string, ids: string[]): Promise<{ documents: number }> {
  const { engine } = ref;
  const collection = await requireCollection(ref, name);
  const { scopePk } = collection;
  const outside = outsideOf(engine, collection);
  const documents = await engine.store.transaction(async (tx) => {
    await lockScope(tx, { pk: scopePk });
    let removed = 0;
    for (const id of ids) {
      const row = await findDocument(tx, scopePk, id);
      if (!row) continue;
      await engine.index.removeEntries(tx, scopePk, "document", pksOf(await chunksOf(tx, row.pk)));
      await deleteDocument(tx, row.pk);
      await markErased(collectionView(ref, name, tx), [id]);
      removed++;
    }
    return removed;
  });
  try {
    for (const id of ids) await matchOutside(engine, collection, id);
  } catch (cause) {
    const message = `The documents can no longer be found, but ${outside?.backend.name} still holds their passages. Repeat the call. ${messageOf(cause)}`;
    throw new IngatError("erasure_incomplete", message, { cause });
  } finally {
    await purge(engine, [scopePk]);
  }
  return { documents };
}
