import { builtInTopics, type LearningConfig } from "../../core/bank.ts";
import type { Passage } from "../passages.ts";
import { checkDates, type Dated, isoDate, isPlausible } from "./dates.ts";
import { type Checker, Evidence } from "./evidence.ts";
import { draftOf, type Findings, refused } from "./findings.ts";
import { whole } from "./quotes.ts";

const longestFact = 2048;
const tooLong = `It is longer than ${longestFact} characters.`;

export function topicNames(config: LearningConfig): string[] {
  return (config.topics?.length ? config.topics : builtInTopics).map((topic) =>
    typeof topic === "string" ? topic : topic.name,
  );
}

export function groundFact(
  fact: Dated & { topics?: string[]; standing?: boolean },
  evidence: Checker,
  config: LearningConfig,
  prompt: string,
): Findings {
  const said = fact.text.trim();
  const refuse = (reason: string) => refused("fact", said.slice(0, longestFact).toWellFormed(), reason, evidence.text);
  if (said.length > longestFact) return refuse(tooLong);
  const topics = fact.topics?.filter((topic) => topicNames(config).includes(topic)) ?? [];
  if (config.topics?.length && fact.topics?.length && !topics.length)
    return refuse("It is on none of the bank's topics.");
  // In a rule such as "always start with today's date", the word means whichever day it is read.
  const rule = fact.standing && !fact.happenedOn && !fact.endsOn;
  const { text, happenedOn, endsOn }: Dated = rule ? { text: said } : checkDates({ ...fact, text: said }, evidence);
  const written = text.match(isoDate)?.filter((date) => isPlausible(date, evidence)) ?? [];
  const fault = evidence.fault(text, { as: "statement", dates: [...written, happenedOn ?? [], endsOn ?? []].flat() });
  if (fault && !fault.doubt) return refuse(fault.reason);
  const target = { kind: "fact", topics } as const;
  const draft = draftOf("fact", { target, op: "set", fragment: text, happenedOn, endsOn, prompt }, evidence);
  return { drafts: [{ ...draft, doubt: fault?.reason }], rejected: [] };
}

/** A text that the caller says is a fact already. */
export function factAsWritten(passage: Passage): Findings {
  const { text } = passage;
  if (text.length > longestFact) return refused("fact", text.slice(0, 200).toWellFormed(), tooLong);
  const evidence = new Evidence([whole(passage)], [passage]);
  const { happenedOn } = checkDates({ text }, evidence);
  const claim = { op: "set", fragment: text, happenedOn, prompt: "verbatim/1" } as const;
  return { drafts: [draftOf("fact", { target: { kind: "fact" }, ...claim }, evidence)], rejected: [] };
}

export function groundRetraction(text: string, forget: boolean, evidence: Evidence, prompt: string): Findings {
  const draft = draftOf("fact", { target: { kind: "fact" }, op: "clear", ...(forget && { forget }), prompt }, evidence);
  return { drafts: [{ ...draft, retracts: text.slice(0, longestFact) }], rejected: [] };
}
