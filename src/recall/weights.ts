import { trait } from "./text/traits.ts";

/**
 * What each kind of evidence adds to a score. These are the rounded coefficients of a logistic ranking model,
 * and only terms that helped on two unrelated sets of conversations were kept: see docs/benchmarks.md.
 */
export const weights = {
  /** BM25 over the best BM25. */
  keyword: 0.32,
  /** The cube of the share of the query that its own words hold. */
  coverage: 0.1,
  /** For holding a code or number that the query names. Set by reason, since the sets have almost none. */
  identifier: 0.2,
  /** The cosine, scaled so that the best is 1 above the scope's mean. */
  meaning: 0.19,
  /** The share of the query that the turns around it hold between them. */
  wordsAround: 0.22,
  /** The best `meaning` among the turns around it. */
  meaningAround: 0.18,
  /** The `meaning` of the turn before, when that asks a question. */
  answer: 0.09,
  speaker: 0.2,
  year: 0.06,
  month: 0.3,
  day: 0.18,
  /** For being said, or happening, in a time that the query mentions. These three are set by reason. */
  saidThen: 0.12,
  happensThen: 0.4,
  /** On top of those when that time is what the query asks about. It outweighs all the rest. */
  askedTime: 2,
  /** For a turn that tells when, if the query asks when. */
  when: 0.12,
} as const;

/** How much a turn's own cosine adds to that of its nearest statement. */
export const turnShare = 0.3;

/** How much of its weight a cosine keeps when the embedder does not know the query's language. */
export const foreignTrust = 0.4;

/** How many turns on each side count as around. */
export const reach = 6;

/** The substance of what is not a turn of a conversation, such as a fact: that of a good turn. */
const standalone = 0.3;
/** A text this long has every trait by chance. */
const essayWords = 80;

interface Turn {
  inConversation: boolean;
  /** By an assistant, a tool or the system. */
  generated: boolean;
  hasSpeaker: boolean;
  words: number;
  traits: number;
}

/** How likely a turn is to say something worth recalling: "I moved to Lyon last week" over "Good for you!". */
export function substanceOf({ inConversation, generated, hasSpeaker, words, traits }: Turn): number {
  // An assistant writes at length about anything, so neither its length nor its traits tell.
  if (generated && (!hasSpeaker || words > essayWords)) return 0.06;
  if (!inConversation && !hasSpeaker) return standalone;
  const has = (bit: number, points: number) => (traits & bit ? points : 0);
  return (
    0.085 * Math.log((1 + Math.min(Math.max(words, 5), 60)) / 6) +
    (traits & trait.aboutListener ? 0 : 0.06) +
    has(trait.aboutSelf, 0.04) +
    has(trait.tellsWhen, 0.055) +
    has(trait.namesSomething, 0.06)
  );
}
