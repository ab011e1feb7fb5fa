import { plainText } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { comparable, holdsWords } from "../../core/text.ts";
import { type NamedScope, readCorrections } from "../../store/search/found.ts";
import type { Store } from "../../store/store.ts";

/**
 * The facts that still state a value which the caller has since overwritten: "Dewi lives in Jakarta", once her city is set to
 * Bandung. They are only marked as they are read, so undoing the edit brings them back.
 */
export async function correctedFacts(store: Store, scope: NamedScope): Promise<Set<number>> {
  const byField = groupBy(await readCorrections(store, scope), ({ fieldPk }) => fieldPk);
  const corrected = [...byField.values()].flatMap((rows) => {
    // Several facts can share an attribute, as two hobbies do, and the caller saw only the newest.
    const newest = Math.max(...rows.map(({ saidAt }) => saidAt));
    return rows.filter(({ saidAt, fact, was, value }) => {
      const [text, before, now] = [comparable(fact), comparable(plainText(was)), comparable(plainText(value))];
      return saidAt === newest && holdsWords(text, before) && !holdsWords(now, before) && !holdsWords(text, now);
    });
  });
  return new Set(corrected.map(({ factPk }) => factPk));
}
