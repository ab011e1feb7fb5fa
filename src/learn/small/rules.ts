import type { Answer } from "../judge.ts";
import { retraction } from "../language/lexicon.ts";
import { backs, contentWords, isNegated, languageOf, readWords } from "../language/words.ts";
import type { Question } from "../prompts/consolidate.ts";
import { sameWords } from "../twins.ts";

/** Verbs of which a person has one object at a time: a home, an employer. */
const oneAtATime = ["live", "work", "habite", "travaille", "tinggal", "kerja"];

/**
 * Consolidation without a model, for one too weak to judge. It confirms no doubt, and links only
 * what the words alone settle, so it leaves duplicates sooner than it loses a fact.
 */
export function judgeByRule({ fact, retraction: withdrawn, known = [] }: Question): Answer {
  const ids = (test: (text: string) => boolean) => known.filter(({ text }) => test(text)).map(({ id }) => id);
  if (withdrawn !== undefined) return { confirmed: false, same: [], conflicts: ids((text) => means(withdrawn, text)) };
  if (fact === undefined) return { confirmed: false, same: [], conflicts: [] };
  return {
    confirmed: false,
    same: ids((text) => sameWords(fact, text)),
    conflicts: ids((text) => supersedes(fact, text)),
  };
}

function means(request: string, known: string): boolean {
  const wanted = contentWords(request).filter(
    ({ form }) => !retraction.test(form) && !/^(told|tell|dit|bilang|soal|tentang)$/.test(form),
  );
  const words = contentWords(known);
  return wanted.length > 0 && wanted.every((word) => words.some((other) => backs(other, word)));
}

function supersedes(fact: string, known: string): boolean {
  const language = languageOf(`${fact}\n${known}`);
  const verbs = oneAtATime.map((verb) => language.stem(verb));
  // The subject and verb up to the value: "I live" in "I live in Lyon", "my badge" in "my badge is K-77".
  const frameOf = (text: string) => {
    const words = readWords(text, language);
    const verb = words.findIndex(({ key, about }) => about === "self" && verbs.includes(key));
    const copula = words.some(({ form }) => language.mine.has(form))
      ? words.findIndex(({ form }) => /^(is|est)$/.test(form))
      : -1;
    const at = verb >= 0 ? verb : copula;
    const next = words[at + 1];
    const value = words.slice(at + 1).find(({ content }) => content);
    if (
      at < 0 ||
      !value?.exact ||
      value.unreal ||
      isNegated(text) ||
      /^(with|avec|dengan|on|sur)$/.test(next?.form ?? "")
    )
      return undefined;
    const subject = words.slice(0, at + 1).filter(({ content }) => content);
    if (verb < 0 && subject.some(({ form }) => language.relations.has(form))) return undefined;
    return { subject: subject.map(({ key }) => key).join(), value: value.key };
  };
  const [ours, theirs] = [frameOf(fact), frameOf(known)];
  return ours !== undefined && ours.subject === theirs?.subject && ours.value !== theirs.value;
}
