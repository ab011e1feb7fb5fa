import { denyingVerbs, type Lexicon, lexicons, negators } from "./lexicon.ts";

/** How a word was meant, as far as the small words around it show. */
export interface Stance {
  negated: boolean;
  /** Past or supposed. */
  unreal: boolean;
  /** Wanted or asked for, rather than had. */
  wished: boolean;
  /** Whom its clause is about, where the clause says. */
  about: "self" | "other" | undefined;
}

/** One word of a sentence. */
export interface Token {
  form: string;
  /** The spaces and punctuation before it. */
  gap: string;
  capital: boolean;
}

export function isNegator(sentence: Token[], index: number): boolean {
  const { form = "", gap = "", capital } = sentence[index] ?? {};
  if (capital && index > 0) return false;
  // What is left of "don't" and "n'ai" once they are cut at the apostrophe.
  if (form === "t") return /['’]/.test(gap) && sentence[index - 1]?.form.endsWith("n") === true;
  if (form === "n") return /['’]/.test(sentence[index + 1]?.gap ?? "");
  return negators.has(form);
}

/** A denial or a supposition lasts to the end of its clause, and a subject until the next one. */
export function stancesOf(sentence: Token[], language: Lexicon): Stance[] {
  const forms = sentence.map(({ form }) => form);
  const unrealFrom = wordsAfter(forms, language.unreal);
  const stance: Stance = { negated: false, unreal: false, wished: false, about: undefined };
  return sentence.map(({ form, gap }, index) => {
    const before = forms[index - 1] ?? "";
    const subject = subjectAt(sentence, index, language);
    const newClause = subject === "self" && (language.prepositions.has(before) || before === "no");
    if (/[,;:()—–，]| - /.test(gap) || language.joints.has(form) || newClause) {
      Object.assign(stance, { negated: false, unreal: false, wished: false });
    }
    // An opening "no" with its comma left out answers the turn before, and denies at most the next word.
    if (index === 2 && forms[0] === "no" && before !== "longer" && !negators.has(before)) stance.negated = false;
    stance.negated ||= isNegator(sentence, index) || denyingVerbs.has(form);
    stance.unreal ||= unrealFrom.has(index);
    stance.wished ||= language.wishes.has(before) || /^(would|d) (like|love)$/.test(`${forms[index - 2]} ${before}`);
    const ownsAgain = stance.about && ownsThing(forms, index, language) ? "self" : undefined;
    const follows = stance.about === undefined && followsName(sentence, index, language) ? "other" : undefined;
    stance.about = subject ?? ownsAgain ?? follows ?? stance.about;
    return { ...stance };
  });
}

function subjectAt(sentence: Token[], index: number, language: Lexicon): Stance["about"] {
  const formAt = (step: number) => sentence[index + step]?.form ?? "";
  const form = formAt(0);
  const indonesian = language === lexicons.id;
  // Indonesian puts the owner last: "adik saya" is "my sibling".
  const owner = indonesian && language.relations.has(formAt(-1)) && sentence[index]?.gap === " ";
  if (language.self.has(form)) return owner ? undefined : "self";
  if (language.others.has(form)) return /^il (y|faut|me|vous|te)$/.test(`${form} ${formAt(1)}`) ? undefined : "other";
  if (!language.relations.has(indonesian ? form.replace(/(ku|nya)$/, "") : form)) return undefined;
  // In "I went with my sister to Lyon" the subject is still the speaker.
  const alongside = [-2, -1]
    .map(formAt)
    .some((word) => language.prepositions.has(word) && !/^(and|et|dan)$/.test(word));
  const described = [1, 2, 3].map(formAt).some((word) => /^(who|qui|yang|is|est|s)$/.test(word));
  return described || !alongside ? "other" : undefined;
}

/** "My car", but not "my older brother". */
function ownsThing(forms: string[], index: number, language: Lexicon): boolean {
  return (
    language.mine.has(forms[index] ?? "") && !forms.slice(index, index + 3).some((form) => language.relations.has(form))
  );
}

/** The verb of "Dewi is a surgeon". */
function followsName(sentence: Token[], index: number, language: Lexicon): boolean {
  const name = sentence[index - 1];
  if (!name?.capital || language.filler.has(name.form)) return false;
  return language.predicate.test(`${sentence[index]?.form} ${sentence[index + 1]?.form}`);
}

/** The index of the word that follows each match. */
function wordsAfter(forms: string[], pattern: RegExp): Set<number> {
  const line = forms.join(" ");
  const ends = [...line.matchAll(pattern)].map((match) => match.index + match[0].trimEnd().length);
  return new Set(ends.map((end) => line.slice(0, end).split(" ").length));
}
