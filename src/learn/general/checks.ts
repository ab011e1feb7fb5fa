import { countTokens } from "../../core/tokens.ts";
import { type Checker, compound, Evidence, type Fault, type Reading } from "../ground/evidence.ts";
import { type Citation, type Excerpt, findExcerpts, isUsers, textOf, widened } from "../ground/quotes.ts";
import type { KnownFact } from "../input.ts";
import { sharedWords } from "../language/compare.ts";
import { dayOf, withoutDate } from "../language/dates.ts";
import type { Lexicon } from "../language/lexicon.ts";
import { isNumber, numberOf, Source, withPlainDigits } from "../language/source.ts";
import { hasLexicon, isGerman, languageOf, plain, readWords, type Word } from "../language/words.ts";
import type { Passage } from "../passages.ts";

/** A word at least this long is particular enough to count as borrowed, whether or not the model says so. */
const particular = 7;
const rootLength = 4;
const address = /[\w.+-]{1,64}@[\w.-]*\w|https?:\/\/[^\s"'<>]*\w|\b[A-Za-z]{1,12}-?\d\w*/g;
const greeting = /^((hi|hello|hey|there|good|morning|afternoon|evening|night|bye|goodbye) ?)+$/;
/** German gives every noun a capital, so there a name is known by the word before it. */
const beforeGermanName = /^(in|nach|bei|aus|heiße|heisse|heißt|heisst|namens|herr|frau)$/;
/** Code blocks, quoted lines, long quotations, and all that follows a mail's header or "she wrote:". */
const pasted =
  /```[\s\S]*?(?:```|$(?![\s\S]))|^>.*|["“„«「][^"”“»」„«「]{40,}["”“»」]|(?:^(?:-+ ?(?:forwarded|original)|(?:from|subject|von|betreff|de|objet|asunto|assunto|da|oggetto|dari|от|тема) ?:)|\b(?:this|the|an?|her|his|their) (?:e-?mail|letter|article|page|document|file|readme)\b[^.:\n]{0,60}:|\b(?:wrote|writes|says|reads):)[\s\S]*/gim;

/**
 * What code can check in any language: that a claim's numbers, codes and names were said, and that it has something in
 * common with its quotes. Any other word that was not said is a doubt, for the second look.
 */
export class Checks extends Evidence implements Checker {
  /** The known facts that the claim takes words from. */
  readonly borrowed = new Set<KnownFact>();
  #lenders: { shown: KnownFact[]; cited: KnownFact[] } = { shown: [], cited: [] };

  static find(citations: Citation[], window: Passage[], anySpeaker = false): Checks | Fault {
    const excerpts = findExcerpts(citations, window);
    if (!excerpts) return { reason: "Its quote is not in the conversation." };
    if (!excerpts.some(({ passage }) => passage.fresh))
      return { reason: "It quotes only turns that were learned before." };
    if (!anySpeaker && !excerpts.some(isUsers)) return { reason: "Only the assistant said it." };
    return new Checks(excerpts, window, anySpeaker);
  }

  /** Lets the claim take words from the facts that the model was shown. `cited` are those that it says it used. */
  mayBorrow(shown: KnownFact[], cited: KnownFact[]): void {
    this.#lenders = { shown, cited };
  }

  override get lines(): string[] {
    return [...[...this.borrowed].map(({ text }) => `known: ${text}`), ...super.lines];
  }

  fault(text: string, { as, dates = [] }: Reading): Fault | undefined {
    const undated = [...dates, ...this.dates].reduce(withoutDate, text) || text;
    const claim = withPlainDigits(undated);
    const language = languageOf(`${claim}\n${this.text}`);
    const words = readWords(claim, language);
    const content = significant(claim, words);
    if (content.length === 0 || (as === "statement" && greeting.test(plain(claim))))
      return { reason: "It says nothing." };

    const speakers = this.excerpts.map(({ passage }) => passage.event.speaker ?? "");
    const said = new Source(
      [this.text, ...speakers, ...this.clockTimes, this.anySpeaker ? "assistant" : ""].join("\n"),
      language,
    );
    const timed =
      this.clockTimes.some((time) => claim.includes(time)) ||
      (/\d/.test(this.text) && this.dates.reduce(withoutDate, text) !== text);
    const unrelated = this.#unrelated(claim, content, language, timed);
    if (unrelated) return { reason: unrelated };

    const otherNumber = said.words.some(
      (word) => isNumber(word) && word.content && !words.some((claimed) => numberOf(claimed) === numberOf(word)),
    );
    const readable = hasLexicon(this.text);
    const isName = namesIn(claim, words, language, as === "statement");
    let doubt: string | undefined;
    for (const word of content.filter((one) => !said.has(one, claim))) {
      const reason = `Its quote does not say "${claim.slice(word.start, word.end)}".`;
      // "One" is as often a pronoun, and another language's word may only look like a number.
      const spelled = isNumber(word) && (otherNumber || (readable && word.key === numberOf(word) && word.key !== "1"));
      // The message's own year is evidence too: "vegan for five years, as of 2026".
      const thisYear = !otherNumber && word.form === dayOf(this.time).slice(0, 4);
      const number = !thisYear && (/\d/.test(word.form) || spelled);
      const name = !number && isName(word);
      if (name && as !== "own" && this.quoteName(word)) continue;
      // An old number cannot stand in for one that was just said.
      if (!(number && otherNumber) && this.#borrow(word, claim, language, name || number)) continue;
      if (number || name) return { reason };
      // The second look is shown the question too, so a word from it must cite it.
      this.excerpts.push(...this.questions.filter((one) => new Source(textOf(one), language).has(word, claim)));
      doubt ??= reason;
    }
    const sources = [said, ...[...this.borrowed].map((fact) => new Source(fact.text, language))];
    const codes = [...(undated.match(compound) ?? []), ...(undated.match(address) ?? [])];
    const code = codes.find((one) => !sources.some((from) => from.hasCode(one)));
    if (code) return { reason: `Its quote does not say "${code}".` };
    return doubt ? { reason: doubt, doubt: true } : undefined;
  }

  /** Whether each word of a name is in the quotes, or in an earlier sentence or a known fact, which is then cited. */
  hasName(name: string): boolean {
    const language = languageOf(this.text);
    const said = new Source(
      [this.text, ...this.excerpts.map(({ passage }) => passage.event.speaker)].join("\n"),
      language,
    );
    const claim = withPlainDigits(name);
    const words = significant(claim, readWords(claim, language));
    return (
      words.length > 0 &&
      words.every(
        (word) =>
          said.has(word, claim) ||
          (/^\p{Lu}/u.test(claim.slice(word.start)) &&
            (this.quoteName(word) || this.#borrow(word, claim, language, true))),
      )
    );
  }

  /** Whether the user's own words say more of a claim than text that they pasted, or than nothing. */
  isUsersOwn(claim: string): boolean {
    const [own, foreign] = [[] as string[], [] as string[]];
    for (const { passage, start, end } of this.excerpts.filter(isUsers).map(widened)) {
      const { text } = passage.event;
      const blanked = text.replace(pasted, (found) => " ".repeat(found.length));
      const [from, to] = [passage.start + start, passage.start + end];
      own.push(blanked.slice(from, to));
      foreign.push(text.slice(from, to).replace(/[\s\S]/g, (char, at) => (blanked[from + at] === " " ? char : " ")));
    }
    const language = languageOf(claim);
    const words = readWords(withPlainDigits(claim), language);
    const content = significant(withPlainDigits(claim), words);
    const held = (texts: string[]) => {
      const source = new Source(texts.join("\n"), language);
      return content.filter((word) => source.has(word, withPlainDigits(claim))).length;
    };
    return held(own) > held(foreign);
  }

  /** Whether a cue has a name, a number or a rare word of something else that the model saw, and so could outlive its erasure. */
  leaks(cue: string, claim: string): boolean {
    const language = languageOf(claim);
    const own = new Source([claim, ...this.lines].join("\n"), language);
    const foreign = readWords(withPlainDigits(cue), language).filter((word) => !own.has(word, cue));
    if (foreign.some(isNumber)) return true;
    const seen = [...this.window, ...this.#lenders.shown].map(({ text }) => text);
    return foreign.some(({ form }) =>
      seen.some(
        (text) =>
          plain(text).includes(form) &&
          readWords(text, language).some((word) => word.form === form && (word.exact || isRare(word))),
      ),
    );
  }

  /** Why a claim has too little in common with what the user said. A `timed` one has the quote's date or hour. */
  #unrelated(claim: string, content: Word[], language: Lexicon, timed: boolean): string | undefined {
    const lacking = (excerpts: Excerpt[]) => {
      const text = excerpts.map(widened).map(textOf).join("\n");
      const source = new Source(text, language);
      // Where code knows no grammar, a like beginning is enough: speech can be far from the written form.
      const roots = hasLexicon(text) ? [] : source.words.map(({ form }) => form.slice(0, rootLength));
      const hasRoot = ({ form }: Word) => form.length > rootLength && roots.includes(form.slice(0, rootLength));
      return content.filter((word) => !source.has(word, claim) && !hasRoot(word));
    };
    const [first, ...rest] = lacking(this.excerpts);
    if (first && ((rest.length + 1 === content.length && !timed) || greeting.test(plain(this.text))))
      return `Its quote does not say "${claim.slice(first.start, first.end)}".`;
    if (this.anySpeaker || this.excerpts.every(isUsers) || this.#answered()) return undefined;
    return lacking(this.excerpts.filter(isUsers)).length === content.length
      ? "The assistant said it, and the user did not take it up."
      : undefined;
  }

  /** Whether a quote of the user follows one of the assistant. The second look judges whether it is a yes. */
  #answered(): boolean {
    const place = ({ passage }: Excerpt) => this.window.indexOf(passage);
    return this.excerpts.some(
      (offer) =>
        !isUsers(offer) &&
        this.excerpts.some(
          (answer) => isUsers(answer) && place(answer) > place(offer) && !greeting.test(plain(textOf(widened(answer)))),
        ),
    );
  }

  #borrow(word: Word, claim: string, language: Lexicon, exact: boolean): boolean {
    const { shown, cited } = this.#lenders;
    const has = ({ text }: KnownFact) => new Source(text, language).has(word, claim);
    const unnamed = exact || word.form.length >= particular ? shown : [];
    const lender =
      [...this.borrowed, ...cited].find(has) ??
      unnamed
        .filter(has)
        .map((fact) => ({ fact, shared: sharedWords(claim, fact.text) }))
        .filter(({ shared }) => shared > 1 || !isNumber(word))
        .sort((a, b) => b.shared - a.shared)[0]?.fact;
    return lender !== undefined && Boolean(this.borrowed.add(lender));
  }
}

/** The content words, among them any in backticks. In a text that has none, all of them. */
function significant(text: string, words: Word[]): Word[] {
  const content = words.filter((word) => word.content || text[word.start - 1] === "`");
  return content.length > 0 ? content : words;
}

/** An everyday word is one token to a language model. */
const isRare = ({ form }: Word) => form.length >= particular && countTokens(` ${form}`) > 1;

/** Tells a claim's names by their capitals. In a script with none, the second look checks them. */
function namesIn(claim: string, words: Word[], language: Lexicon, sentence: boolean): (word: Word) => boolean {
  const german = isGerman(claim);
  return (word) => {
    const index = words.indexOf(word);
    if (!/^\p{Lu}/u.test(claim.slice(word.start))) return false;
    if (german) return beforeGermanName.test(words[index - 1]?.form ?? "");
    const rest = words.slice(index + 1, index + 3).map(({ form }) => form);
    // At the start of a sentence, a name shows only by what follows it.
    return word.exact || (sentence && !word.form.endsWith("ing") && language.predicate.test(rest.join(" ")));
  };
}
