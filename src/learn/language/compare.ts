import { datesIn } from "./dates.ts";
import { change } from "./lexicon.ts";
import { backs, contentWords, isNegated, languageOf, plain, readWords, type Word } from "./words.ts";

function compare(fact: string, known: string) {
  const language = languageOf(`${fact}\n${known}`);
  const [ours, theirs] = [contentWords(fact, language), contentWords(known, language)];
  const lacking = (words: Word[], other: Word[]) => words.filter((word) => !other.some((one) => backs(one, word)));
  return { ours, theirs, added: lacking(ours, theirs), lost: lacking(theirs, ours) };
}

export function sharedWords(fact: string, known: string): number {
  const { ours, added } = compare(fact, known);
  return ours.length - added.length;
}

export const shareWords = (fact: string, known: string) => sharedWords(fact, known) > 0;

/** The same content words in the same order, whether affirmed or denied. */
export function sameWords(fact: string, known: string): boolean {
  const { ours, theirs } = compare(fact, known);
  return (
    ours.length === theirs.length &&
    ours.every((word, index) => {
      const other = theirs[index];
      return other && backs(other, word) && other.wished === word.wished && other.unreal === word.unreal;
    })
  );
}

/** Whether `fact` can stand in for `known` with nothing lost. A lost date is no loss: the fold carries it over. */
export function canRestate(fact: string, known: string): boolean {
  const { added, lost } = compare(fact, known);
  const dated = (text: string) => datesIn(text, { ms: 0, offset: 0 }).length > 0;
  const rest = lost.reduce(
    (text, { start, end }) => text.slice(0, start) + " ".repeat(end - start) + text.slice(end),
    known,
  );
  if (isNegated(fact) !== isNegated(known)) return false;
  if (
    dated(known) &&
    !dated(fact) &&
    !dated(rest) &&
    lost.every((word) => dated(known.slice(Math.max(0, word.start - 12), word.end + 12)))
  )
    return true;
  return !lost.some((word) => word.exact || /^\d/.test(word.key)) && (lost.length === 0 || added.length > 0);
}

/**
 * Whether two facts are about differently numbered things, like invoices 5531 and 5532, rather
 * than two values of one thing, like an age. `said` may show that the number itself is corrected.
 */
export function numberedApart(fact: string, known: string, said: string): boolean {
  const labelled = (text: string) =>
    readWords(text).flatMap((word, index, words) => {
      const before = words.slice(0, index).findLast(({ form }) => !/^(\p{L}|no|nr|number|numero|nomor)$/u.test(form));
      if (!/\d/.test(word.form) || !before?.content) return [];
      const last = !words.slice(index + 1).some(({ content }) => content);
      const subject = word.about !== "self" && !last;
      return subject || (last && word.form.length > 2) ? [{ noun: before.key, number: word.key, subject }] : [];
    });
  const spoken = new Set(readWords(said).map(({ key }) => key));
  return labelled(fact).some((ours) =>
    labelled(known).some(
      (theirs) =>
        ours.noun === theirs.noun &&
        ours.number !== theirs.number &&
        !spoken.has(theirs.number) &&
        (ours.subject || !change.test(plain(said))),
    ),
  );
}
