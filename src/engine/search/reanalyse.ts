import { withPlaceholders } from "../../core/data-url.ts";
import { throwIfAborted } from "../../core/errors.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { passagesOf } from "../../recall/passages.ts";
import { field, reanalysed, viewOf } from "../../recall/record.ts";
import { analyserVersion, isCurrentAnalyser } from "../../recall/text/analyse.ts";
import { indexedScopes, markUpToDate, readRecords, replaceRecord } from "../../store/search/entries.ts";
import type { Store } from "../../store/store.ts";

/**
 * Makes again the entries of another analyser, and queues those that now get more vectors. Returns how many there were.
 * Caches already analyse such entries as they load, so no version has to change.
 */
export async function reanalyse(
  store: Store,
  which: { outdated: boolean; scopePk?: number; signal?: AbortSignal },
): Promise<number> {
  let count = 0;
  for (const scopePk of await indexedScopes(store.db, which)) {
    for (
      let rows = await readRecords(store.db, scopePk);
      rows.length > 0;
      rows = await readRecords(store.db, scopePk, rows.at(-1))
    ) {
      const changes: Parameters<typeof replaceRecord>[1][] = [];
      const stale = rows.filter(({ record }) => !isCurrentAnalyser(viewOf(record).getUint32(field.analyser, true)));
      for (const old of stale) {
        await pauseIfBusy();
        const text = old.source === "event" ? withPlaceholders(old.text) : old.text;
        const { texts, statements } = passagesOf(text, old.record);
        const gains = old.record[field.analyser] !== analyserVersion && texts.length + statements.length > 1;
        changes.push({ old, record: reanalysed(old.record, text), text, embedAgain: gains || text !== old.text });
      }
      throwIfAborted(which.signal);
      await store.transaction(async (tx) => {
        for (const change of changes) await replaceRecord(tx, change);
      });
      count += stale.length;
    }
    await store.transaction((tx) => markUpToDate(tx, scopePk));
  }
  return count;
}
