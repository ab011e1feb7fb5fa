import type { FactAttribute } from "../../core/proposal.ts";
import { groundFact, groundRetraction, topicNames } from "../ground/facts.ts";
import { draftOf, type Findings, merged } from "../ground/findings.ts";
import { type Excerpt, textOf } from "../ground/quotes.ts";
import type { LearnInput } from "../input.ts";
import { sameWords } from "../language/compare.ts";
import { lexicons, retraction } from "../language/lexicon.ts";
import {
  backs,
  contentWords,
  isNegated,
  isSmallTalk,
  languageOf,
  plain,
  readWords,
  sentences,
} from "../language/words.ts";
import type { Passage } from "../passages.ts";
import type { Answer, Question } from "../prompts/consolidate.ts";
import { describeTopics } from "../prompts/extract.ts";
import { checkPrompt, keepPrompt, smallVersion } from "../prompts/small.ts";
import { saysI } from "./fields.ts";
import { oneLine, saysYes } from "./lines.ts";
import { WordForWord } from "./word-for-word.ts";

const longestStatement = 240;
const clauseBreak =
  /[;:]\s+|,?\s+(?:but|mais|tapi|tetapi)\s+|(?:,|,?\s+(?:and|so|et|dan))\s+(?=(?:i|my|je|j|mon|ma|saya|aku)\b|(?:can|could|what|which|how|quels?|quelles?|apa)\b)/giu;
const forgetting = /^(please )?(forget|oublie|oubliez|(tolong )?lupakan) /;
const remembering = /^(please )?(remember|note that|retiens|retenez|souviens toi|(tolong )?ingat) /;
/** It opens with a word that means nothing away from the conversation, or asks something. */
const dependent =
  /^(as|if|when|thanks|thank|merci|it|that|this|those|they|he|she|you|what|which|who|how|why|can|could|would|do|does|is|are|il|elle|ils|c|ca|tu|vous|quels?|quelles?|dia|itu|ini|kamu|apa)\b/;

const standingOrder = /\b(always|never|toujours|jamais|selalu|jangan)\b/;
/** What a person says of themselves with one of these verbs is kept without asking. */
const lasting = /^(like|live|work|own|allergy|aime|habite|travaille|allergie|suka|tinggal|kerja)$/;

function clausesOf(passage: Passage): Excerpt[] {
  return sentences(passage.text).flatMap(({ start, end }) => {
    const breaks = [...passage.text.slice(start, end).matchAll(clauseBreak)].map(({ index, 0: gap }) => [
      start + index,
      start + index + gap.length,
    ]);
    const edges = [start, ...breaks.flat(), end];
    return edges.flatMap((from, index) => (index % 2 ? [] : [{ passage, start: from, end: edges[index + 1] ?? end }]));
  });
}

/** A small model that writes a fact invents or drops things, so the user's own clauses are the facts, and it only chooses. */
export async function readStatements(input: LearnInput, passages: Passage[]): Promise<Findings> {
  const { facts = true, entities = facts } = input.config;
  const findings: Findings[] = [];
  for (const clause of passages.filter(({ fresh, event }) => fresh && event.role === "user").flatMap(clausesOf)) {
    const text = oneLine(textOf(clause)).trim();
    if (text.length > longestStatement || /[?？]$/.test(text) || isSmallTalk(text)) continue;
    const evidence = new WordForWord([clause], passages);
    if (forgetting.test(`${plain(text)} `)) {
      if (facts) findings.push(groundRetraction(text, true, evidence, smallVersion));
      continue;
    }
    const attributes = entities ? relativesIn(text) : [];
    const topics = facts && (await topicsOf(input, text));
    if (!topics) {
      const drafts = attributes.map(({ entity: name, type, key, value }) => {
        const target = { kind: "entity", name, type, attribute: key } as const;
        return draftOf("entity", { target, op: "set", fragment: value, prompt: smallVersion }, evidence);
      });
      findings.push({ drafts, rejected: [] });
      continue;
    }
    const { drafts, rejected } = groundFact(
      { text: text.replace(/\s*[.!]+$/, ""), topics },
      evidence,
      input.config,
      smallVersion,
    );
    const voice = clause.passage.event.speaker ?? (input.config.thirdPerson ? "The user" : undefined);
    for (const { proposal } of voice ? drafts : []) proposal.fragment = `${voice}: ${proposal.fragment}`;
    for (const { proposal } of attributes.length > 0 ? drafts : []) proposal.attributes = attributes;
    findings.push({ drafts, rejected });
  }
  return merged(findings);
}

/** Undefined for a clause that is not worth keeping. */
async function topicsOf(input: LearnInput, text: string): Promise<string[] | undefined> {
  const asked = remembering.test(plain(text));
  const words = readWords(text);
  const language = languageOf(text);
  const particular = saysI(text) || words.some(({ exact }) => exact) || standingOrder.test(plain(text));
  const stated = words.length > 2 && particular && !dependent.test(plain(text));
  const plainly = words.some(({ form, about }) => about === "self" && lasting.test(language.alike.get(form) ?? ""));
  const vague = plainly && words.filter(({ content, form }) => content && !language.chatter.has(form)).length < 2;
  if (!asked && !(stated && !vague && (plainly || (await saysYes(input, keepPrompt(text)))))) return undefined;
  if (!input.config.topics?.length) return asked ? ["explicit_requests"] : [];
  const topics: string[] = [];
  for (const [index, name] of topicNames(input.config).entries()) {
    const claim = `The text is about ${describeTopics(input.config)[index]?.slice(0, 200)}.`;
    if (name === "explicit_requests" ? asked : await saysYes(input, checkPrompt(text, claim))) topics.push(name);
  }
  return topics.length ? topics : undefined;
}

/** "My sister Dewi is a surgeon" names an entity plainly enough for code to read. */
function relativesIn(text: string): FactAttribute[] {
  const language = languageOf(text);
  const words = readWords(text, language);
  return words.flatMap((word, index) => {
    const relation = language === lexicons.id ? word.form.replace(/ku$/, "") : word.form;
    const owner = words
      .slice(Math.max(0, index - 2), index + 2)
      .some(({ form }) => language.mine.has(form) || language.self.has(form));
    if (!language.relations.has(relation) || !(owner || relation !== word.form) || word.negated) return [];
    const [, name, rest = ""] =
      /^,?(?: (?:saya|aku|is|named|called|s'appelle|bernama|namanya))* (?!I\b)(\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*),?(.*)/u.exec(
        text.slice(word.end),
      ) ?? [];
    if (!name) return [];
    const [, description] = /^ (?:is an?|est(?: une?)?|adalah(?: seorang)?|seorang) ([^.,!]+)/.exec(rest) ?? [];
    const type = /^(dog|cat|chien|chat|anjing|kucing)$/.test(relation) ? "other" : "person";
    const attributes = {
      relation: text.slice(word.start, word.start + relation.length).toLowerCase(),
      ...(description && { description }),
    };
    return Object.entries(attributes).map(([key, value]): FactAttribute => ({ entity: name, type, key, value }));
  });
}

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
