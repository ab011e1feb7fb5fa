import { builtInTopics, type LearningConfig } from "../../core/bank.ts";
import { shareWords } from "../language/compare.ts";
import { datesIn } from "../language/dates.ts";
import { languageOf, sentences } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { textOf, whole } from "./evidence.ts";
import { draftOf, type Findings, refused } from "./findings.ts";
import { Evidence } from "./support.ts";

const longestFact = 2048;
const tooLong = `It is longer than ${longestFact} characters.`;

export function topicNames(config: LearningConfig): string[] {
  return (config.topics?.length ? config.topics : builtInTopics).map((topic) =>
    typeof topic === "string" ? topic : topic.name,
  );
}

/** The date in the fact's own words, or else the only one in the clauses that the fact was taken from. */
function dateOf(text: string, { excerpts }: Evidence): string | undefined {
  const readings = excerpts.map((excerpt) => {
    const { event, text: said } = excerpt.passage;
    const language = languageOf(said);
    const dates = (part: string) => datesIn(part, event.time, language);
    const quote = textOf(excerpt);
    const quoted = dates(quote);
    // An opening such as "Yesterday," belongs to the clause after it.
    const clauses = sentences(quote).flatMap(({ start, end }) =>
      quote.slice(start, end).split(/(?<=.{16})[,;] (?!\d)/),
    );
    return {
      own: dates(text),
      quoted,
      near: quoted.length ? clauses.filter((clause) => shareWords(text, clause)).flatMap(dates) : [],
    };
  });
  const agreed = readings.flatMap(({ own, quoted }) => own.filter((date) => quoted.includes(date)));
  const near = [...new Set(readings.flatMap((reading) => reading.near))];
  return agreed[0] ?? (near.length === 1 ? near[0] : readings.at(-1)?.own[0]);
}

export function groundFact(
  fact: { text: string; topics?: string[] },
  evidence: Evidence,
  config: LearningConfig,
  prompt: string,
): Findings {
  const text = fact.text.trim();
  const refuse = (reason: string) => refused("fact", text.slice(0, longestFact), reason, evidence.text);
  if (text.length > longestFact) return refuse(tooLong);
  const topics = fact.topics?.filter((topic) => topicNames(config).includes(topic)) ?? [];
  if (config.topics?.length && fact.topics?.length && !topics.length)
    return refuse("It is on none of the bank's topics.");
  const fault = evidence.fault(text, { as: "statement" });
  if (fault && !fault.doubt) return refuse(fault.reason);
  const target = { kind: "fact", topics } as const;
  const draft = draftOf(
    "fact",
    { target, op: "set", fragment: text, happenedOn: dateOf(text, evidence), prompt },
    evidence,
  );
  return { drafts: [{ ...draft, doubt: fault && { reason: fault.reason, claim: text } }], rejected: [] };
}

/** A text that the caller says is a fact already. */
export function factAsWritten(passage: Passage): Findings {
  const { text } = passage;
  if (text.length > longestFact) return refused("fact", text.slice(0, 200).toWellFormed(), tooLong);
  const evidence = new Evidence([whole(passage)], [passage]);
  const claim = { op: "set", fragment: text, happenedOn: dateOf(text, evidence), prompt: "verbatim/1" } as const;
  return { drafts: [draftOf("fact", { target: { kind: "fact" }, ...claim }, evidence)], rejected: [] };
}

export function groundRetraction(text: string, evidence: Evidence, prompt: string): Findings {
  const draft = draftOf("fact", { target: { kind: "fact" }, op: "clear", prompt }, evidence);
  return { drafts: [{ ...draft, retracts: text.slice(0, longestFact) }], rejected: [] };
}
