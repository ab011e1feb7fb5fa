import type { Learned, Proposal } from "../core/proposal.ts";
import { comparable } from "../core/text.ts";
import { type Draft, type Findings, refused } from "./ground/findings.ts";
import type { LearnInput } from "./input.ts";
import { canRestate, numberedApart, sameWords, sharedWords, shareWords } from "./language/compare.ts";
import { retraction } from "./language/lexicon.ts";
import { isNegated, plain } from "./language/words.ts";
import type { Answer, Question } from "./prompts/consolidate.ts";

/** A fact that a new one may repeat or contradict: a stored one, or one from earlier in the batch. */
interface Candidate {
  text: string;
  source: string | Draft;
  earlier?: string[];
  similar?: boolean;
  /** It can be repeated, but there is nothing left of it to contradict. */
  retired?: boolean;
}

interface Case {
  draft: Draft;
  /** The fact, or what is retracted. Undefined for other kinds of claim. */
  text: string | undefined;
  candidates: Candidate[];
  /** Found in code to say the same. */
  duplicate?: Candidate;
}

type Address = { id: string } | { follows: string };

const candidatesPerFact = 6;
const retiredPerFact = 2;

/** Settles doubts, and points each fact at the memory that it repeats, replaces or retires. */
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
  const addresses = new Map<Draft, Address>();
  for (const item of cases) {
    const { draft } = item;
    const answer = answers[open.indexOf(item)];
    if (draft.doubt && !answer?.confirmed) {
      learned.rejected.push(
        ...refused(draft.target, draft.proposal.fragment, draft.doubt.reason, draft.proposal.context).rejected,
      );
    } else learned.proposals.push(...proposalsOf(item, answer, addresses));
  }
  return learned;
}

async function caseOf(input: LearnInput, draft: Draft, before: Case[]): Promise<Case> {
  const { target, fragment, quotes } = draft.proposal;
  const text = target.kind === "fact" ? (draft.retracts ?? String(fragment)) : undefined;
  if (text === undefined || !input.consolidate) return { draft, text, candidates: [] };
  const threshold = input.config.duplicateSimilarity ?? 0.95;
  const stored = (await input.known.factsLike(text, candidatesPerFact)).slice(0, candidatesPerFact).map(
    (fact): Candidate => ({
      text: fact.text,
      source: fact.id,
      earlier: fact.earlier,
      similar: (fact.similarity ?? 0) > threshold,
    }),
  );
  const pending = before
    .flatMap((other) =>
      other.text === undefined || other.draft.retracts ? [] : [{ text: other.text, source: other.draft }],
    )
    .filter(({ source }) => source.proposal.quotes.at(-1)?.event !== quotes.at(-1)?.event)
    .slice(-200)
    .filter((other) => shareWords(text, other.text))
    .slice(-candidatesPerFact)
    .reverse();
  if (draft.retracts) return { draft, text, candidates: [...stored, ...pending] };
  const candidates: Candidate[] = [...stored, ...pending, ...retiredLike(input, draft, text)];
  const duplicate = candidates.find(
    (other) =>
      comparable(other.text) === comparable(text) ||
      (other.similar && sameWords(text, other.text) && canRestate(text, other.text)),
  );
  // A repeat needs no judging, unless something else in the batch may have replaced its duplicate.
  const settled = duplicate && pending.every((other) => comparable(other.text) === comparable(text));
  return { draft, text, duplicate, candidates: settled ? [] : candidates };
}

function retiredLike({ known, events }: LearnInput, { proposal }: Draft, text: string): Candidate[] {
  const quoted = events.filter(({ key }) => proposal.quotes.some(({ event }) => event === key));
  return known.retired
    .filter(({ retiredAt }) => quoted.every(({ time }) => time.ms < retiredAt))
    .map((fact) => ({ fact, shared: sharedWords(text, fact.text) }))
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared)
    .slice(0, retiredPerFact)
    .map(({ fact }) => ({ text: fact.text, source: fact.id, retired: true }));
}

function questionOf({ draft, text, candidates }: Case): Question {
  const known = candidates.map(({ text, earlier, similar }, index) => ({
    id: index + 1,
    text,
    earlier: earlier?.length ? earlier : undefined,
    similar: similar || undefined,
  }));
  return {
    claim: draft.doubt?.claim,
    ...(known.length > 0 && { [draft.retracts ? "retraction" : "fact"]: text, known }),
    said: draft.lines,
  };
}

function proposalsOf(
  { draft, text, candidates, duplicate }: Case,
  answer: Answer | undefined,
  addresses: Map<Draft, Address>,
): Proposal[] {
  const { proposal } = draft;
  if (text === undefined) return [proposal];
  const said = draft.lines.join("\n");
  const addressOf = ({ source }: Candidate) => (typeof source === "string" ? { id: source } : addresses.get(source));
  const chosen = (ids: number[] = []) =>
    ids
      .flatMap((id) => candidates[id - 1] ?? [])
      .filter((other) => addressOf(other) && !numberedApart(text, other.text, said));
  const clear = (other: Candidate): Proposal => {
    const { quotes, context, prompt } = proposal;
    return { target: { kind: "fact", ...addressOf(other) }, op: "clear", quotes, context, prompt };
  };

  const alike = chosen(answer?.same);
  const opposed = alike.filter((other) => isNegated(other.text) !== isNegated(text) && sameWords(text, other.text));
  const conflicts = [...chosen(answer?.conflicts), ...opposed].filter(({ retired }) => !retired);
  if (draft.retracts) {
    const withdraws = isNegated(said) || retraction.test(plain(said));
    return [...new Set([...conflicts, ...alike])]
      .filter((other) => withdraws || shareWords(said, other.text))
      .map(clear);
  }

  const same = duplicate ?? alike.find((other) => canRestate(text, other.text));
  const main = same ?? conflicts[0];
  const address = main && addressOf(main);
  addresses.set(draft, address ?? { follows: text });
  const isMain = (other: Candidate) => JSON.stringify(addressOf(other)) === JSON.stringify(address);
  const restates = same !== undefined && !conflicts.some((other) => other !== same && isMain(other));
  return [
    { ...proposal, target: { ...proposal.target, ...address }, ...(restates && { restates }) },
    ...conflicts.filter((other) => !isMain(other)).map(clear),
  ];
}
