import { throwIfAborted } from "../../core/errors.ts";
import { pksOf } from "../../core/lists.ts";
import { saveCollection } from "../../store/collections.ts";
import { chunksOf, documentsAfter, findDocument } from "../../store/documents.ts";
import { lockScope } from "../../store/scopes.ts";
import type { BankRef, Engine } from "../engine.ts";
import { newPlace, requireCollection } from "./collections.ts";
import { indexChunks, matchOutside } from "./indexing.ts";

const documentsPerPage = 100;

/** Indexes the stored documents again, in this process's backend and with its embedder. It can be repeated. */
export async function reindexCollection(ref: BankRef, name: string): Promise<{ documents: number }> {
  const { engine } = ref;
  const before = await requireCollection(ref, name);
  const { scopePk } = before;
  const wanted = newPlace(engine, name);
  const moves = wanted.backend !== before.backend || wanted.embedder !== before.embedder;
  const collection = moves ? { ...before, ...wanted } : before;
  if (moves) {
    // With no client for the old backend, its copy is the user's to delete.
    if (before.location !== null) await engine.knowledge?.drop(before.location);
    await engine.store.transaction(async (tx) => {
      if (await lockScope(tx, { pk: scopePk })) await saveCollection(tx, { scopePk, ...wanted });
    });
  }

  let documents = 0;
  for await (const id of documentIds(engine, scopePk)) {
    throwIfAborted(ref.signal);
    await matchOutside(engine, collection, id);
    await engine.store.transaction(async (tx) => {
      await lockScope(tx, { pk: scopePk });
      const document = await findDocument(tx, scopePk, id);
      if (!document) return;
      const chunks = await chunksOf(tx, document.pk);
      if (collection.location === null) await indexChunks(engine, tx, document, chunks);
      else await engine.index.removeEntries(tx, scopePk, "document", pksOf(chunks));
    });
    documents++;
  }
  await engine.index.embedNew(scopePk);
  return { documents };
}

async function* documentIds({ store }: Engine, scopePk: number): AsyncGenerator<string> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page = await documentsAfter(store.db, scopePk, after, documentsPerPage);
    for (const { id } of page) yield id;
    after = page.at(-1)?.id;
  }
}
