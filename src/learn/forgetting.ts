import type { Proposal, Quote } from "../core/proposal.ts";
import type { Draft } from "./ground/findings.ts";
import type { LearnInput } from "./input.ts";
import { sharedWords } from "./language/compare.ts";
import { sentences } from "./language/words.ts";
import { isSpeech, type Passage, passagesOf, slice } from "./passages.ts";

const mostTurns = 8;
const longestExcerpt = 300;

/** An earlier turn that may give away what is to be forgotten, cut to the part that bears on it. */
export interface Mention {
  text: string;
  role: string;
  quote: Quote;
}

/** A turn can tell of something though no fact quotes it: the claim was refused, or the assistant put it in other words. */
export async function mentionsOf({ known }: LearnInput, { proposal, retracts, changes }: Draft, saidAt: number) {
  const subject = [retracts, ...(changes?.facts.map(({ text }) => text) ?? [])].join("\n");
  const turns = (await known.turnsLike(`${subject}\n${proposal.context ?? ""}`, 3 * mostTurns)).filter(
    (turn) => isSpeech(turn) && turn.time.ms <= saidAt && !proposal.quotes.some(({ event }) => event === turn.key),
  );
  return turns.slice(0, mostTurns).flatMap((turn): Mention[] => {
    const [best] = passagesOf([turn])
      .flatMap(excerptsOf)
      .map((excerpt) => ({ ...excerpt, shared: sharedWords(subject, excerpt.text) }))
      .sort((a, b) => b.shared - a.shared);
    if (!best) return [];
    const { text, start } = best;
    return [
      { text: text.toWellFormed(), role: turn.role, quote: { event: turn.key, start, end: start + text.length } },
    ];
  });
}

function excerptsOf(passage: Passage): Passage[] {
  if (passage.text.length <= longestExcerpt) return [passage];
  return sentences(passage.text.slice(0, 100 * longestExcerpt)).flatMap(({ start, end }) =>
    slice(passage, { start, end: Math.min(end, start + longestExcerpt) }),
  );
}

/**
 * Keeps a request to forget what no fact says, as a forgotten fact. An older statement that arrives later joins its history.
 * So do the mentions, which keeps them hidden if the request itself is erased.
 */
export function forgottenAhead({ quotes, context, prompt }: Proposal, mentions: Mention[]): Proposal[] {
  if (context === undefined) return [];
  const target = { kind: "fact", follows: context } as const;
  return [
    { target: { kind: "fact" }, op: "set", fragment: context, quotes, prompt },
    ...mentions.map(({ text, quote }): Proposal => ({ target, op: "set", fragment: text, quotes: [quote], prompt })),
    { target, op: "clear", forget: true, quotes, prompt },
  ];
}

/** A turn that a request to forget quotes is never shown again. */
export function hiding(mentions: Mention[], requests: Proposal[]): Proposal[] {
  const cited = mentions.map(({ quote }) => quote);
  return requests.map((request) => ({ ...request, quotes: [...request.quotes, ...cited] }));
}
