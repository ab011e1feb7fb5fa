import { foldAccents } from "../../core/text.ts";
import { type Checker, compound, Evidence, type Fault, type Reading } from "../ground/evidence.ts";
import { isUsers, locate, textOf, widened } from "../ground/quotes.ts";
import { withoutDate } from "../language/dates.ts";
import type { Lexicon } from "../language/lexicon.ts";
import { backs, languageOf, plain, readWords, type Word } from "../language/words.ts";
import type { Passage } from "../passages.ts";

const assent =
  /\b(yes|yeah|yep|yup|sure|ok|okay|alright|right|correct|exactly|perfect|great|good|fine|works?|confirm\w*|go ahead|do it|please do|book|reserve|take|oui|d accord|parfait|exact\w*|volontiers|tres bien|convient|ya|iya|oke|baik|boleh|betul|benar|setuju|sip|cocok|ambil)\b/;

const inquiry =
  /(^|[.,!?] )(and )?(what|where|which|who|how|when|is|are|does|do they|tell me|quel\w*|combien|apa\w*|berapa)\b(?! about)/;

export const refusal =
  /^\W*(no|nope|nah|not|non|pas|tidak|bukan|nggak|jangan)\b|\b(other|another|else|different|autres?|lain(nya)?)\b/;

/** The check for a model that cannot be asked twice: each content word was said, and said as claimed. */
export class WordForWord extends Evidence implements Checker {
  fault(text: string, reading: Reading): Fault | undefined {
    const claim = [...(reading.dates ?? []), ...this.dates].reduce(withoutDate, text) || text;
    const language = languageOf([claim, ...this.excerpts.map(({ passage }) => passage.text)].join("\n"));
    const claimed = claimedWords(claim, reading, language);
    if (claimed.length === 0) return { reason: "It says nothing." };
    const said = this.#said(language);
    const backing = claimed.map((word) => ({ word, by: said.filter((candidate) => backs(candidate, word)) }));

    const found = backing.filter(({ by }) => by.length > 0);
    const unsaid = backing.filter(({ by }) => by.length === 0).map(({ word }) => word);
    const implied = unsaid.length ? readWords(this.#implied(), language) : [];
    // A pronoun in the quote may stand for a name said a little earlier.
    const mayRefer = reading.as === "statement" && found.length > 0 && unsaid.length > 0 && this.#refersBack(language);
    const spelled = ({ start, end }: Word) => claim.slice(start, end);
    const unbacked = unsaid.filter((word) => !implied.some((candidate) => backs(candidate, word)));
    const arguable = unbacked.filter(
      (word) =>
        reading.as === "statement" &&
        !/^\p{Lu}/u.test(spelled(word)) &&
        ((this.anySpeaker && language.reporting.has(word.form)) || said.some((other) => mayInflect(other, word))),
    );
    const missing =
      unbacked
        .filter((word) => !arguable.includes(word))
        .filter((word) => !(mayRefer && /^\p{Lu}/u.test(spelled(word)) && this.quoteName(word)))
        .map(spelled)[0] ?? claim.match(compound)?.find((code) => !locate(code, this.text));
    if (missing) return { reason: `Its quote does not say "${missing}".` };
    const reason = doubtAbout(found, reading) ?? (arguable[0] && `Its quote does not say "${spelled(arguable[0])}".`);
    return reason ? { reason, doubt: true } : undefined;
  }

  #refersBack(language: Lexicon): boolean {
    return readWords(this.text, language).some(
      ({ form }) => language.others.has(form) || /^(it|its|there|y|sana|situ|\w+nya)$/.test(form),
    );
  }

  /** What a quote carries without spelling it: who spoke, and the times that it means. */
  #implied(): string {
    const speakers = this.excerpts.map(
      ({ passage }) => `${passage.event.speaker ?? ""} ${this.anySpeaker ? "assistant asisten" : ""}`,
    );
    return [...speakers, ...this.clockTimes].join(" ");
  }

  #said(language: Lexicon): Said[] {
    return this.excerpts.flatMap((excerpt) => {
      const user = isUsers(excerpt);
      const answer = user ? undefined : acceptanceOf(excerpt.passage, this.window);
      const owned = user || this.anySpeaker || this.excerpts.some(({ passage }) => passage === answer);
      return readWords(textOf(widened(excerpt)), language).map((word) => ({
        ...word,
        owned,
        about: user ? word.about : undefined,
      }));
    });
  }
}

function claimedWords(claim: string, reading: Reading, language: Lexicon): Word[] {
  const words = readWords(claim, language);
  if (reading.as === "statement") return words.filter((word) => word.content);
  // A value has no sentence to begin, so a capital marks a name; and "Ada" or "No" is a value, however small the word.
  const named = (word: Word) => words.length === 1 && /^\p{Lu}/u.test(claim.slice(word.start));
  const content = words.filter((word) => word.content);
  return (content.length ? content : words).map((word) => ({
    ...word,
    exact: word.exact || (named(word) && reading.label !== undefined && /name/i.test(reading.label)),
  }));
}

interface Said extends Word {
  /** Said by the user, or offered by the assistant and accepted. */
  owned: boolean;
}

/** A claim's word, and each place where its quotes say it. */
interface Backing {
  word: Word;
  by: Said[];
}

/** Why words that were all said may not have been meant as claimed. */
function doubtAbout(backing: Backing[], { as, label = "" }: Reading): string | undefined {
  const onlySaid = (test: (said: Said, claimed: Word) => boolean) =>
    backing.some(({ word, by }) => by.every((said) => test(said, word)));
  if (onlySaid(({ owned }) => !owned)) return "The assistant said it, and the user did not take it up.";
  if (as === "mention") return undefined;

  if (onlySaid((said, claimed) => said.minus !== claimed.minus)) return "Its quote gives that number another sign.";

  const field = readWords(label);
  const denied = backing.filter(({ word }) => word.negated);
  if (denied.length > 0 && !denied.some(({ by }) => by.some(({ negated }) => negated))) {
    return "It denies what its quote does not deny.";
  }
  const ofDislikes = field.some(({ negated, form }) => negated || /^(allerg|restrict|exclu)/.test(form));
  if (!ofDislikes && onlySaid((said, claimed) => said.negated && !claimed.negated)) return "Its quote denies it.";

  const ofAims = /goal|wish|aspir|plans?\b.* to|previous|past|former/i.test(label);
  const supposes = as !== "statement" && backing.some(({ word }) => word.unreal);
  if (denied.length === 0 && !ofAims && !supposes && onlySaid((said, claimed) => said.unreal && !claimed.unreal)) {
    return "Its quote says it of the past, or only supposes it.";
  }
  if (as === "statement" && onlySaid((said, claimed) => said.wished && !claimed.wished && claimed.about === "self")) {
    return "Its quote only wishes for it.";
  }

  const ofOthers = field.some(({ about }) => about === "other") || /\bpets?\b|family|contact|recipient/i.test(label);
  const personal = ({ about }: Word) =>
    as === "own" ? !ofOthers && about !== "other" : as === "statement" && about === "self";
  return onlySaid((said, claimed) => said.about === "other" && personal(claimed))
    ? "Its quote says it of someone else."
    : undefined;
}

/** The user's yes to what the assistant said. Questions about the offer may come between the two. */
export function acceptanceOf(offer: Passage, window: Passage[]): Passage | undefined {
  const at = window.indexOf(offer);
  const inquires = ({ text }: Passage) => inquiry.test(foldAccents(text));
  const before = window[at - 1];
  // "Great" after the answer to a question is thanks, not consent.
  if (
    before?.event.role === "user" &&
    inquires(before) &&
    !refusal.test(foldAccents(before.text)) &&
    !/\?|confirm/i.test(offer.text)
  )
    return undefined;
  for (const answer of window
    .slice(at)
    .filter(({ event }) => event.role === "user")
    .slice(0, 3)) {
    if (refusal.test(foldAccents(answer.text))) return undefined;
    if (assent.test(plain(answer.text))) return answer;
    if (!inquires(answer)) return undefined;
  }
  return undefined;
}

/** Whether two words differ only as endings do, in a language that has no stemmer here: "wohne" and "wohnt". */
function mayInflect(said: Word, claimed: Word): boolean {
  const stem = Math.max(said.form.length, claimed.form.length) - 2;
  const shared = Math.max(stem, 3);
  return !claimed.exact && claimed.form.length > 3 && said.form.slice(0, shared) === claimed.form.slice(0, shared);
}
