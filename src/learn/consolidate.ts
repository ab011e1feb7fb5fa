import { type Json, plainText, present } from "../core/json.ts";
import { unique } from "../core/lists.ts";
import type { FactParts, Learned, Proposal } from "../core/proposal.ts";
import { comparable } from "../core/text.ts";
import { forgottenAhead, hiding, type Mention, mentionsOf } from "./forgetting.ts";
import { type Draft, type Findings, refused } from "./ground/findings.ts";
import { locate } from "./ground/quotes.ts";
import type { KnownFact, LearnInput } from "./input.ts";
import { canRestate, numberedApart, sameWords, sharedWords } from "./language/compare.ts";
import { namesYear, withoutDate, withWeekday } from "./language/dates.ts";
import { isPartOf } from "./language/source.ts";
import { isNegated, isSmallTalk } from "./language/words.ts";
import type { Answer, Question } from "./prompts/consolidate.ts";

/** A fact that a new one may repeat or contradict: a stored one, or one from earlier in the batch. */
interface Candidate {
  text: string;
  /** A stored fact's id, or the draft. */
  source: string | Draft;
  parts?: FactParts & Pick<Proposal, "happenedOn">;
  earlier?: string[];
  similar?: boolean;
  /** It was said after the new one, which arrived late. */
  newer?: boolean;
  /** It can be repeated, but there is nothing left of it to contradict. */
  retired?: boolean;
  forgotten?: boolean;
}

interface Case {
  draft: Draft;
  /** The fact, or what is retracted. Undefined for other kinds of claim. */
  text: string | undefined;
  candidates: Candidate[];
  /** Found in code to say the same. */
  duplicate?: Candidate;
  /** For a request to forget. Their ids follow those of the candidates. */
  mentions?: Mention[];
}

/** Where a fact is stored: the target that finds it, and the draft that has replaced its value in this batch. */
interface Home {
  target: { id: string } | { follows: string };
  replacedBy?: Draft;
}

/** How many of each sort of candidate a fact is compared with. */
const most = { named: 12, nearest: 6, nearestAfterAll: 2, pending: 4, retired: 2 };

/** Takes a second look at each claim, and points each fact at the memory that it repeats, replaces or retires. */
export async function consolidate(
  input: LearnInput,
  { drafts, rejected }: Findings,
  judge: (questions: Question[]) => Promise<Answer[]>,
): Promise<Learned> {
  const cases: Case[] = [];
  for (const draft of drafts) cases.push(await caseOf(input, draft, cases));
  const open = cases.filter(({ draft, candidates }) => draft.doubt || candidates.length > 0);
  const answers = await judge(open.map(questionOf));

  const learned: Learned = { proposals: [], rejected: [...rejected] };
  const homes = new Map<Candidate["source"], Home>();
  for (const item of cases) {
    const { target, proposal, doubt, retracts } = item.draft;
    const answer = answers[open.indexOf(item)];
    if (doubt && !answer?.confirmed)
      learned.rejected.push(...refused(target, proposal.fragment ?? retracts, doubt, proposal.context).rejected);
    else learned.proposals.push(...proposalsOf(item, answer, homes));
  }
  return learned;
}

async function caseOf(input: LearnInput, draft: Draft, before: Case[]): Promise<Case> {
  const { target, fragment, quotes } = draft.proposal;
  const text = target.kind === "fact" ? (draft.retracts ?? String(fragment)) : undefined;
  if (text === undefined || !input.consolidate) return { draft, text, candidates: [] };
  const quoted = input.events.filter(({ key }) => quotes.some(({ event }) => event === key));
  const saidAt = Math.max(...quoted.map(({ time }) => time.ms));
  const stored = await storedLike(input, draft, text, saidAt);
  const pending = pendingLike(draft, text, before);
  if (draft.retracts) {
    const mentions = draft.proposal.forget && draft.doubt ? await mentionsOf(input, draft, saidAt) : [];
    return { draft, text, candidates: [...stored, ...pending], mentions };
  }

  const retired = input.known.retired
    .filter(({ retiredAt }) => saidAt < retiredAt)
    .map(({ id, text: theirs, forgotten }) => ({
      text: theirs,
      source: id,
      retired: true,
      forgotten,
      shared: sharedWords(text, theirs),
    }))
    // "Forget my salary" has no word of "I'm on 48k".
    .filter(({ shared, forgotten }) => shared > 0 || forgotten)
    .sort((a, b) => b.shared - a.shared)
    .filter(({ forgotten }, index) => index < (forgotten ? most.named : most.retired));
  const candidates: Candidate[] = [...stored, ...pending, ...retired];
  const equal = (other: { text: string }) => comparable(other.text) === comparable(text);
  const duplicate = candidates.find(
    (other) => equal(other) || (other.similar && sameWords(text, other.text) && canRestate(text, other.text)),
  );
  // A repeat needs no comparing, unless it changes another fact, or something in the batch may have replaced it.
  const settled = duplicate && [...pending, ...(draft.changes?.facts ?? [])].every(equal);
  return { draft, text, duplicate, candidates: settled ? [] : candidates };
}

/** The facts that the model named, then the nearest. If it has seen them all, the nearest only catch what it overlooked. */
async function storedLike(input: LearnInput, { changes }: Draft, text: string, saidAt: number): Promise<Candidate[]> {
  const found = await input.known.factsLike(text, most.nearest);
  const isSimilar = ({ id }: KnownFact) =>
    (found.find((fact) => fact.id === id)?.similarity ?? 0) > (input.config.duplicateSimilarity ?? 0.95);
  const nearest = changes?.sawAll
    ? found.filter((fact) => isSimilar(fact) || sharedWords(text, fact.text) > 0).slice(0, most.nearestAfterAll)
    : found.slice(0, most.nearest);
  const facts = new Map([...(changes?.facts.slice(0, most.named) ?? []), ...nearest].map((fact) => [fact.id, fact]));
  return [...facts.values()].map((fact) => ({
    text: fact.text,
    source: fact.id,
    parts: fact,
    earlier: fact.earlier,
    similar: isSimilar(fact),
    newer: fact.saidAt > saidAt,
  }));
}

/** The likeliest of the batch's earlier facts. Facts of one turn do not replace each other, but it can take one back. */
function pendingLike(draft: Draft, text: string, before: Case[]): Candidate[] {
  const turnOf = ({ proposal }: Draft) => Math.max(...proposal.quotes.map(({ event }) => event));
  const marks = ({ proposal: { cues = [], attributes = [] }, changes }: Draft) => [
    ...cues,
    ...attributes.map(({ key }) => key),
    ...(changes?.facts.map(({ id }) => id) ?? []),
  ];
  return before
    .slice(-200)
    .filter((other) => !other.draft.retracts && (draft.proposal.forget || turnOf(other.draft) !== turnOf(draft)))
    .flatMap(({ text: theirs, draft: source }) => {
      if (theirs === undefined) return [];
      const shared = sharedWords(text, theirs) + marks(source).filter((mark) => marks(draft).includes(mark)).length;
      return [{ text: theirs, source, parts: source.proposal, shared }];
    })
    .reverse()
    .sort((a, b) => b.shared - a.shared)
    .filter(({ shared }, index) => index < (shared > 0 ? most.pending : most.pending / 2));
}

function detailsOf({ proposal: { happenedOn, endsOn, standing, attributes = [] }, aliases = [] }: Draft) {
  const names = aliases.map(({ target, fragment }) => `${"name" in target && target.name} is also called ${fragment}`);
  const views = attributes.map(({ entity, key, value }) => `${entity ?? "user"}, ${key}: ${plainText(value)}`);
  const details: Record<string, Json> = present({ on: happenedOn, until: endsOn, standing });
  return { ...details, ...Object.fromEntries([...views, ...names].map((line, index) => [`a${index + 1}`, line])) };
}

function questionOf({ draft, text, candidates, mentions = [] }: Case): Question {
  const facts = candidates.map(({ text, earlier, similar, newer, forgotten }, index) => ({
    id: index + 1,
    text,
    earlier: earlier?.length ? earlier : undefined,
    similar: similar || undefined,
    newer: newer || undefined,
    forgotten: forgotten || undefined,
  }));
  const known = [
    ...facts,
    ...mentions.map(({ text, role }, index) => ({ id: facts.length + index + 1, text, turn: role })),
  ];
  const details = draft.doubt ? detailsOf(draft) : {};
  const dated = namesYear(JSON.stringify([text, draft.claim, details]));
  return {
    [draft.retracts ? "retraction" : "fact"]: text,
    claim: draft.claim,
    details: Object.keys(details).length > 0 ? details : undefined,
    today: dated ? withWeekday(draft.day) : undefined,
    said: draft.lines,
    known: known.length > 0 ? known : undefined,
  };
}

/** The draft's proposals, without the details that the second look struck out. */
function confirmedParts({ proposal, aliases = [] }: Draft, wrong: string[] = []): [Proposal, ...Proposal[]] {
  const { attributes = [], happenedOn, endsOn } = proposal;
  const stands = (index: number) => !wrong.includes(`a${index + 1}`);
  const kept = { ...proposal };
  if (wrong.includes("standing")) kept.standing = undefined;
  if (happenedOn && wrong.includes("on"))
    Object.assign(kept, { happenedOn: undefined, fragment: withoutIso(String(kept.fragment), happenedOn) });
  if (endsOn && wrong.includes("until"))
    Object.assign(kept, { endsOn: undefined, fragment: withoutIso(String(kept.fragment), endsOn) });
  if (attributes.length > 0) kept.attributes = attributes.filter((_, index) => stands(index));
  return [kept, ...aliases.filter((_, index) => stands(attributes.length + index))];
}

const withoutIso = (text: string, date: string) =>
  date.length > 4 && text.includes(date) ? withoutDate(text, date) : text;

function proposalsOf(item: Case, answer: Answer | undefined, homes: Map<Candidate["source"], Home>): Proposal[] {
  const { draft, text, candidates, duplicate, mentions = [] } = item;
  if (text === undefined) return [draft.proposal];
  const [proposal, ...aliases] = confirmedParts(draft, answer?.wrong);
  const said = draft.lines.filter((line) => !line.startsWith("known: ")).join("\n");
  const homeOf = ({ source }: Candidate) => {
    if (typeof source === "string" && !homes.has(source)) homes.set(source, { target: { id: source } });
    return homes.get(source);
  };
  const chosen = (ids: number[] = []) =>
    ids
      .flatMap((id) => candidates[id - 1] ?? [])
      .filter((other) => homeOf(other) && !numberedApart(text, other.text, said));
  const alike = chosen(answer?.same);
  const opposed = alike.filter((other) => isNegated(other.text) !== isNegated(text) && sameWords(text, other.text));
  const against = unique([...chosen(answer?.conflicts), ...(draft.retracts ? alike : opposed)]);
  // A value that another fact of this batch has just replaced is history already, and that fact may well be true.
  const isCurrent = (other: Candidate) => {
    const { replacedBy } = homeOf(other) ?? {};
    return !replacedBy || replacedBy === other.source || other.newer || proposal.forget;
  };
  const conflicts = against.filter((other) => !other.retired && isCurrent(other));
  const rests = conflicts.flatMap((other) => {
    const rest = answer?.keep?.find(({ id }) => candidates[id - 1] === other)?.text.trim();
    return rest ? restOf(rest, other, proposal) : [];
  });
  const clears = (others: Candidate[]) =>
    unique(others.map(homeOf)).map((home): Proposal => {
      const { quotes, context, prompt, forget } = proposal;
      return {
        target: { kind: "fact", ...home?.target },
        op: "clear",
        quotes,
        context,
        prompt,
        ...present({ forget }),
      };
    });
  if (draft.retracts) {
    if (isSmallTalk(said.replace(/^user: /gm, "")) && !isNegated(said)) return [];
    const telling = mentions.filter((_, index) => answer?.conflicts.includes(candidates.length + index + 1));
    if (conflicts.length === 0 && draft.doubt) return forgottenAhead(proposal, telling);
    return [...rests, ...hiding(telling, clears(conflicts))];
  }

  const same =
    alike.find(({ forgotten }) => forgotten) ??
    duplicate ??
    alike.find((other) => canRestate(text, other.text) && isCurrent(other));
  // If any of them is newer, this fact is only its history.
  const main = same ?? conflicts.find(({ newer }) => newer) ?? conflicts[0];
  const home = (main && homeOf(main)) ?? { target: { follows: String(proposal.fragment) } };
  const restates = same !== undefined && !conflicts.some((other) => other !== same && homeOf(other) === home);
  homes.set(draft, home);
  if (main && (!restates || home.replacedBy)) home.replacedBy = draft;
  return [
    ...rests,
    { ...proposal, target: { ...proposal.target, ...(main && home.target) }, ...(restates && { restates }) },
    ...aliases,
    ...clears(conflicts.filter((other) => homeOf(other) !== home)),
  ];
}

/** The part of the older of two conflicting facts that still holds, as a fact of its own with the parts that go with it. */
function restOf(text: string, other: Candidate, proposal: Proposal): Proposal[] {
  const older = other.newer ? { ...other, text: String(proposal.fragment), parts: proposal } : other;
  if (!isPartOf(text, older.text)) return [];
  const { standing, cues, attributes, happenedOn, endsOn } = older.parts ?? {};
  const has = (words: string | null | undefined) => (words && locate(words, text) ? words : undefined);
  const { source } = other;
  const borrowed =
    typeof source === "string"
      ? { memories: [source] }
      : { ...source.proposal.inputs, events: source.proposal.quotes.map(({ event }) => event) };
  const { quotes, context, prompt, forget } = proposal;
  const parts = {
    standing: standing || undefined,
    // The cues of a fact may speak of the part that is to be forgotten.
    cues: forget ? undefined : cues,
    attributes: attributes?.filter(({ value }) => has(plainText(value))),
    happenedOn: has(happenedOn),
    endsOn: has(endsOn),
    inputs: other.newer ? proposal.inputs : borrowed,
    context: forget ? undefined : context,
  };
  return [{ target: { kind: "fact" }, op: "set", fragment: text, quotes, prompt, ...present(parts) }];
}
