import { type Excerpt, textOf } from "../ground/evidence.ts";
import { groundFact, groundRetraction, topicNames } from "../ground/facts.ts";
import { type Draft, draftOf, type Findings, merged } from "../ground/findings.ts";
import { Evidence } from "../ground/support.ts";
import type { LearnInput } from "../input.ts";
import { lexicons } from "../language/lexicon.ts";
import { languageOf, plain, readWords, sentences } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { describeTopics } from "../prompts/extract.ts";
import { checkPrompt, keepPrompt, smallVersion } from "../prompts/small.ts";
import { saysI } from "./persona.ts";
import { isSmallTalk, oneLine, saysYes } from "./questions.ts";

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
    const evidence = new Evidence([clause], passages);
    if (forgetting.test(`${plain(text)} `)) {
      if (facts) findings.push(groundRetraction(text, evidence, smallVersion));
      continue;
    }
    if (entities) findings.push({ drafts: relativesIn(text, evidence), rejected: [] });
    const topics = facts && (await topicsOf(input, text));
    if (!topics) continue;
    const { drafts, rejected } = groundFact(
      { text: text.replace(/\s*[.!]+$/, ""), topics },
      evidence,
      input.config,
      smallVersion,
    );
    const voice = clause.passage.event.speaker ?? (input.config.thirdPerson ? "The user" : undefined);
    for (const { proposal } of voice ? drafts : []) proposal.fragment = `${voice}: ${proposal.fragment}`;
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
function relativesIn(text: string, evidence: Evidence): Draft[] {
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
    return Object.entries(attributes).map(([attribute, fragment]) =>
      draftOf(
        "entity",
        { target: { kind: "entity", name, type, attribute }, op: "set", fragment, prompt: smallVersion },
        evidence,
      ),
    );
  });
}
