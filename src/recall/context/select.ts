import { comparable } from "../../core/text.ts";
import { type Candidate, nearestWindow, type Ranked } from "../candidate.ts";
import { type Found, type Hit, isToolCall } from "../hit.ts";
import { wordsPattern } from "../text/analyse.ts";
import { type Span, sentencesOf, statementsOf } from "../text/sentences.ts";
import { turnShare } from "../weights.ts";
import { briefLineOf, hasPassed, type Line, lineOf, type Wording } from "./lines.ts";
import type { Queues } from "./pack.ts";

/** Once something is relevant, a hit that shares no word with the query needs this cosine to join it. */
const leastToJoin = { text: 0.2, statement: 0.15 };
/** With its share of a date, and of the other sections. */
const tokensPerStatement = 30;
const mostProcedures = 3;
/** A sentence or a turn is told by the memories that quote this share of it. */
const mostOfIt = 0.6;

const nearestStatement = ({ statements }: Candidate) => Math.max(-1, ...statements);

/** Whether a hit bears on the query by its own words, meaning or time, and is not merely the least bad one. */
export function isConvincing({ candidate }: Ranked): boolean {
  const { similarity, coverage, leastSimilarity, timely } = candidate;
  if (timely || coverage >= (leastSimilarity > 1 ? 0.2 : 0.5)) return true;
  return similarity === undefined ? coverage > 0 : Math.max(similarity, nearestStatement(candidate)) >= leastSimilarity;
}

/** Leaves a section empty when none of its hits is convincing. */
export function relevantOnly(found: Ranked[]): Ranked[] {
  const sectionOf = ({ hit: { kind } }: Ranked) => (kind === "procedure" || kind === "document" ? kind : "relevant");
  const convinced = new Set(found.filter(isConvincing).map(sectionOf));
  const timeAsked = found.some(({ candidate }) => candidate.timely);
  return found.filter((item) => {
    const { parts, similarity = 0, leastSimilarity, timely, coverage, answers, words } = item.candidate;
    if (item.candidate.instructs) return true;
    // Most events of a coding session are tool calls, and they are much alike.
    if (isToolCall(item.hit)) return isConvincing(item) && coverage > 0;
    if (timeAsked && sectionOf(item) === "relevant") return timely || coverage >= 0.5;
    const near = similarity >= leastToJoin.text || nearestStatement(item.candidate) >= leastToJoin.statement;
    // Between people, talk around a hit is about it. Beside an assistant, only an answer to it is.
    const beside = parts.keyword && (item.hit.kind !== "event" || item.hit.speaker || answers);
    const says = item.hit.role !== "assistant" || words > 3;
    return convinced.has(sectionOf(item)) && (coverage > 0 || (says && (beside || (near && leastSimilarity <= 1))));
  });
}

/** Everything that a context could show. */
export interface Material {
  /** What bears on the query, best first. */
  relevant: Ranked[];
  standing: Found[];
  /** Other current facts, the likeliest to matter first. */
  facts: Found[];
  /** Whether a fact names an entity that the query leads to. */
  isRelated(fact: Found): boolean;
  /** Newest first. */
  recent: Found[];
  /** The most relevant items and other facts to show. */
  limit: number;
  maxTokens: number;
  query: string;
  /** The request is about the past, so what is no longer true may be shown. */
  past: boolean;
}

/** Turns hits into lines that are true today, and that say each thing once. */
export function selectLines(material: Material, wording: Wording): Omit<Queues, "profile" | "entities"> {
  const { past } = material;
  const relevant = material.relevant.filter(({ hit }) => past || hit.kind !== "fact" || !hit.outdated);
  const holds = ({ hit }: Found) => !hasPassed(hit.endsOn, wording.today);
  const standing = material.standing.filter(holds);
  const isFact = ({ hit }: Found) => hit.kind === "fact" || hit.kind === "entity";
  const facts = new Map([...material.facts, ...standing, ...relevant].filter(isFact).map((each) => [each.pk, each]));
  const lines = new DistinctLines(
    material.limit,
    material.recent.flatMap((each) => turnLine(each, [], past, wording) ?? []),
  );
  for (const each of standing) lines.add("standing", briefLineOf(each, wording));

  const lookup = isLookup(material);
  const cutoff = statementCutoff(relevant, material.maxTokens);
  const asked = wordsPattern(material.query);
  // A fact that is only near the query is as useful among the others, where it needs no date.
  const nearFacts: Found[] = [];
  for (const each of byPriority(relevant, lookup)) {
    const focus = focusOf(each.candidate);
    const weak = !isConvincing(each);
    const told = each.quotes.filter(({ holds, memoryPk }) => holds && facts.has(memoryPk));
    for (const fact of isFact(each) ? [each] : told.map(({ memoryPk }) => facts.get(memoryPk) as Found)) {
      if (fact.hit.kind === "fact" && (weak || (fact !== each && told.length > 1))) nearFacts.push(fact);
      else if (past || holds(fact)) lines.add("known", lineOf(fact, wording));
    }
    if (each.hit.kind === "document") lines.add("documents", { ...lineOf(each, wording), focus });
    for (const line of pointLines(each, wording)) {
      if ((past || !line.item.outdated) && !isTold(line.item.text, facts.values()))
        lines.add("turns", { ...line, weak });
    }
    const line = each.hit.kind === "event" ? turnLine(each, told, past, wording) : undefined;
    // What is left of a turn may not be what made it a hit.
    if (!line || (line.item.shortened && !each.candidate.timely && (!asked || line.item.text.search(asked) < 0)))
      continue;
    const byMeaning = !lookup && !each.candidate.instructs && each.candidate.coverage < 0.4;
    lines.add("turns", {
      ...line,
      focus,
      weak,
      byMeaning,
      brief: byMeaning ? briefOf(each, line.item.text, cutoff) : undefined,
    });
  }
  const related = material.facts.filter(material.isRelated);
  for (const fact of [...nearFacts.slice(0, 10), ...related, ...nearFacts, ...material.facts].filter(holds)) {
    lines.add("facts", briefLineOf(fact, wording));
  }
  const procedures = relevant.filter(({ hit }) => hit.kind === "procedure").slice(0, mostProcedures);
  return { ...lines.queues(), procedures: procedures.map((each) => lineOf(each, wording)) };
}

/** Gathers lines up to a limit, each text once. A turn gives way to a fact in the same words, and to a recent turn. */
class DistinctLines {
  readonly #queues = { standing: [] as Line[], known: [] as Line[], facts: [] as Line[], documents: [] as Line[] };
  readonly #recent: Map<Line, string>;
  readonly #turns = new Map<string, Line>();
  readonly #others = new Set<string>();
  #room: number;

  constructor(limit: number, recent: Line[]) {
    this.#room = limit;
    this.#recent = new Map(recent.map((line) => [line, gist(line.item)]));
  }

  add(queue: "standing" | "known" | "facts" | "documents" | "turns", line: Line): void {
    const text = gist(line.item);
    const recent = [...this.#recent].filter(
      ([{ key }, same]) => queue === "turns" && (key === line.key || same === text),
    );
    // A recent turn is listed in case its own section has no room for it, but does not count.
    const free = queue === "standing" || recent.some(([{ key }]) => key === line.key);
    if (this.#others.has(text) || (!free && (this.#room === 0 || recent.length > 0))) return;
    if (queue !== "turns") {
      this.#others.add(text);
      this.#queues[queue].push(line);
    } else if (this.#turns.has(text)) return;
    else this.#turns.set(text, line);
    if (!free) this.#room--;
  }

  queues() {
    const turns = [...this.#turns].flatMap(([text, line]) => (this.#others.has(text) ? [] : line));
    const recent = [...this.#recent].flatMap(([line, text]) => (this.#others.has(text) ? [] : line));
    return { ...this.#queues, turns, recent };
  }
}

function pointLines(found: Found, wording: Wording): Line[] {
  const { outdated: _, ...summary } = found.hit;
  return (found.points ?? []).map(({ text, outdated }, i) => {
    const line = lineOf({ ...found, hit: { ...summary, text, ...(outdated && { outdated }) } }, wording);
    return { ...line, key: `${line.key} ${i}` };
  });
}

/** A query that names a speaker or asks about a time looks something up. So does one whose hits were reranked. */
function isLookup({ relevant, query }: Material): boolean {
  const namesSpeaker = ({ speaker }: Hit) => speaker !== undefined && query.includes(speaker);
  return relevant.some(
    ({ hit, candidate: { parts, timely } }) => parts.speaker || parts.reranker || timely || namesSpeaker(hit),
  );
}

/**
 * A question about what was said is answered by the search's own order. An everyday request shares few words with what
 * it needs, and is served by the user's nearest statements. The more of the query a turn holds, the more the first counts.
 */
function byPriority(relevant: Ranked[], lookup: boolean): Ranked[] {
  const own = relevant
    .filter(({ hit }) => hit.kind === "event" && hit.role === "user")
    .map(({ candidate }) => candidate);
  const covered = Math.max(0, ...own.map(({ coverage }) => coverage));
  const perScore = lookup ? 10 : 0.05 + covered ** 3 / 2;
  let replies = 0;
  const prioritised = relevant.map((each) => {
    const { hit, candidate } = each;
    const { similarity = 0, statements, score, coverage } = candidate;
    const nearest = nearestStatement(candidate);
    const meaning =
      hit.kind !== "event" ? Math.max(similarity, nearest) : statements.length > 0 ? nearest : similarity - 0.2;
    // Replies about one subject are much alike, so each further one is worth less.
    const reply = hit.role === "assistant" && !hit.speaker ? 0.2 * (1 - coverage + replies++) : 0;
    return {
      each,
      priority: meaning + turnShare * similarity + perScore * score - reply + (candidate.instructs ? 0.5 : 0),
    };
  });
  return prioritised.sort((a, b) => b.priority - a.priority).map(({ each }) => each);
}

const focusOf = (candidate: Candidate) =>
  candidate.windows.length > 1 ? (nearestWindow(candidate) + 0.5) / candidate.windows.length : 0;

/** All of a stack trace but its first frame. */
const laterFrames = /(\n[ \t]+at .*)(?:\n[ \t]+at .*)+/g;

/** A turn without its sentences that are no longer true or that a fact tells. Undefined when little is left. */
function turnLine(found: Found, told: Span[], past: boolean, wording: Wording): Line | undefined {
  const { hit, stale } = found;
  const brief = isToolCall(hit) && hit.text.length < 20_000 ? hit.text.replace(laterFrames, "$1") : hit.text;
  if (brief !== hit.text && !hit.outdated) {
    const line = lineOf(found, wording);
    return { ...line, item: { ...line.item, text: brief, shortened: true } };
  }
  const untrue = past ? [] : (stale?.spans ?? []);
  if (untrue.length + told.length === 0 || (past && hit.outdated)) return lineOf(found, wording);
  if (covered({ start: 0, end: hit.text.length }, [...untrue, ...told]) >= mostOfIt && hit.text.length < 200)
    return undefined;
  const kept = sentencesOf(hit.text).filter((span) => covered(span, untrue) === 0 && covered(span, told) < mostOfIt);
  const text = joined(hit.text, kept);
  if (text.length < 12) return undefined;
  const { outdated: _, ...rest } = hit;
  const line = lineOf({ ...found, hit: { ...rest, text } }, wording);
  return text === hit.text ? line : { ...line, item: { ...line.item, shortened: true } };
}

/** The share of a span that lies within others. */
function covered(span: Span, others: Span[]): number {
  let length = 0;
  let reached = span.start;
  for (const { start, end } of others.toSorted((a, b) => a.start - b.start)) {
    length += Math.max(0, Math.min(end, span.end) - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return length / (span.end - span.start);
}

/** These parts of a text, with "…" for what lies between. */
function joined(text: string, spans: Span[]): string {
  return spans
    .map(({ start, end }, i) => {
      const gap = text.slice(spans[i - 1]?.end ?? start, start);
      return (gap.trim() ? " … " : gap) + text.slice(start, end);
    })
    .join("");
}

/** The score of the last statement that the budget has room for, were it spent on the nearest statements alone. */
function statementCutoff(relevant: Ranked[], maxTokens: number): number {
  const scores = relevant.flatMap(({ candidate: { statements, similarity = 0 } }) =>
    statements.map((cosine) => cosine + turnShare * similarity),
  );
  return scores.sort((a, b) => b - a)[Math.floor(maxTokens / tokensPerStatement)] ?? -1;
}

/** A turn that is found by meaning is shown by its nearest statements. */
function briefOf({ hit, candidate }: Ranked, shown: string, cutoff: number): Line["brief"] {
  const { statements } = candidate;
  if (statements.length === 0) return undefined;
  return () => {
    const prefix = hit.speaker ? `${hit.speaker}: ` : "";
    const indexed = prefix + hit.text;
    const spans = statementsOf(indexed);
    if (spans.length !== statements.length) return undefined;
    const least = Math.min(nearestStatement(candidate), cutoff - turnShare * (candidate.similarity ?? 0));
    const nearest = spans
      .filter((_, i) => (statements[i] as number) >= least)
      .slice(0, 3)
      .map(({ start, end }) => ({ start: Math.max(start, prefix.length), end }));
    const brief = joined(
      indexed,
      nearest.filter(({ start, end }) => shown.includes(indexed.slice(start, end))),
    );
    return brief && brief !== shown ? brief : undefined;
  };
}

/** Whether a summary's point says no more than one of the facts. */
function isTold(point: string, facts: Iterable<Found>): boolean {
  const words = (text: string) =>
    comparable(text)
      .match(/[\p{L}\p{N}]{4,}/gu)
      ?.map((word) => word.slice(0, 5)) ?? [];
  const own = words(point).filter((word) => word !== "user");
  return (
    own.length > 0 &&
    [...facts].some(({ hit }) => hit.text.length < 1000 && own.every((word) => hit.text.toLowerCase().includes(word)))
  );
}

/** The same words from another named speaker are not a repeat, and nor is a current fact of an outdated turn. */
export function gist({ speaker = "", outdated, text }: Pick<Hit, "speaker" | "outdated" | "text">): string {
  // A recent turn may have been read only in part, so a very long text is known by its start.
  const start = text.slice(0, 20_000);
  return `${speaker}\n${outdated}\n${text.length > 500 ? `${start.length} ${start.slice(0, 250)}${start.slice(-250)}` : comparable(text)}`;
}
