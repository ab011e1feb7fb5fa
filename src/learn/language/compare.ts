import { datePhrasesIn, withoutDate } from "./dates.ts";
import { correction } from "./lexicon.ts";
import { backs, contentWords, isNegated, languageOf, plain, type Word } from "./words.ts";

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
  const dates = (text: string) =>
    datePhrasesIn(text, { ms: 0, offset: 0 }).flatMap(({ readings }) => readings[0] ?? []);
  const undated = dates(fact).length > 0 ? known : dates(known).reduce(withoutDate, known);
  const { added, lost } = compare(fact, undated);
  if (isNegated(fact) !== isNegated(known)) return false;
  const named = (word: Word) => word.exact || /^\d/.test(word.key);
  return !lost.some(named) && (lost.length === 0 || added.length > 0);
}

const numbered =
  /(invoice|order|ticket|booking|case|issue|claim|parcel|facture|commande|faktur|pesanan|tiket) (?:(?:number|numero|nomor|no|nr) )?(\w*\d\w*)/g;

/**
 * Whether two facts are about differently numbered things, like invoices 5531 and 5532, rather
 * than two values of one thing, like an age. `said` may show that the number itself is corrected.
 */
export function numberedApart(fact: string, known: string, said: string): boolean {
  const words = plain(said);
  return [...plain(fact).matchAll(numbered)].some(([, noun, number]) =>
    [...plain(known).matchAll(numbered)].some(
      ([, other, theirs = ""]) =>
        noun === other && number !== theirs && !words.split(" ").includes(theirs) && !correction.test(words),
    ),
  );
}
