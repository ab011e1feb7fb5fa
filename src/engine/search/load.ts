import { setImmediate as yieldToOthers } from "node:timers/promises";
import { field, reanalysed, recordLength, viewOf } from "../../recall/record.ts";
import type { Shelf } from "../../recall/shelf.ts";
import { isCurrentAnalyser } from "../../recall/text/analyse.ts";
import {
  type EntryPage,
  entriesPerPage,
  readEntryPage,
  readEntryTexts,
  type Tier,
} from "../../store/search/entries.ts";
import type { Store } from "../../store/store.ts";

/** Adds to the shelf every entry that was written after a version. */
export async function loadEntries(store: Store, tier: Tier, shelf: Shelf, after: number): Promise<void> {
  let page = await readEntryPage(store, tier, after);
  while (page) {
    await shelve(store, tier.scopePk, shelf, page);
    shelf.version = page.lastVersion;
    if (page.pks.length < entriesPerPage) return;
    await yieldToOthers();
    page = await readEntryPage(store, tier, page.lastVersion);
  }
}

/** Terms from another analyser are replaced in memory only, so that two releases can share a store. */
async function shelve(store: Store, scopePk: number, shelf: Shelf, page: EntryPage): Promise<void> {
  const records = viewOf(page.records);
  const codes = viewOf(page.codes);
  const starts = [0];
  const stale = page.pks.filter((_, i) => {
    const at = starts[i] as number;
    starts.push(at + recordLength(records, at));
    return !isCurrentAnalyser(records.getUint32(at + field.analyser, true));
  });
  const texts = await readEntryTexts(store.db, scopePk, stale);

  shelf.reserve(page.pks.length);
  let codesAt = 0;
  page.pks.forEach((pk, i) => {
    const text = texts.get(pk);
    const slot =
      text === undefined
        ? shelf.add(pk, records, starts[i] as number)
        : shelf.add(pk, viewOf(reanalysed(page.records.subarray(starts[i], starts[i + 1]), text)), 0);
    const codesEnd = codesAt + (page.codeLengths[i] as number);
    shelf.vectors?.add(slot, codes, codesAt, codesEnd);
    codesAt = codesEnd;
  });
}
